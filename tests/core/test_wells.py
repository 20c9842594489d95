import pytest

from slgui.core.errors import InputError
from slgui.core.wells import normalise_well, parse_well, well_name


def test_spellings_of_a_well_are_one_well():
    assert {normalise_well(text) for text in ("A1", "A01", "a1", " a 001", "Ａ１")} == {"A1"}


@pytest.mark.parametrize(
    ("name", "place"), [("H12", (7, 11)), ("P24", (15, 23)), ("AF48", (31, 47))]
)
def test_the_last_wells_of_standard_plates(name, place):
    assert (parse_well(name), well_name(*place)) == (place, name)


@pytest.mark.parametrize("text", ["A0", "12", "H", "vial 3"])
def test_other_text_is_no_well(text):
    with pytest.raises(InputError):
        parse_well(text)
