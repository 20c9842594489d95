import pytest

from slgui.core.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "T (°C)\n90\n",
        "T (°C)\n9\n",
        "µL;€\n1;2",
        "a,b\n“Müller” – 5 ± 1,é\n",
        "id,y\n1,2\n",
        "°C;€\r\n" + "1,5;2\r\n" * 20,
        "é;é\r\n" + "1,5;2\r\n" * 20,
    ],
)
def test_short_files_decode_as_they_were_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_bytes_of_another_code_page_do_not_hide_the_rest():
    text = decode("File: 測定、表\nPotential/V, Current/A\n0.1, 2e-6\n".encode("shift_jis"))
    assert text.endswith("Potential/V, Current/A\n0.1, 2e-6\n")
