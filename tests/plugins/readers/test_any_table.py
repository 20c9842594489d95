import numpy as np
import pandas as pd
import pytest

import slgui
from slgui.api import InputError


@pytest.mark.parametrize(
    "text",
    [
        "E (mV),I (µA)\n100,1.5\n200,2.5\n",
        "I/uA;Voltage / V\n1,5;0,1\n2,5;0,2\n",
        "My run\n\npotential_V\tcurrent_mA\n0.1\t0.0015\n0.2\t0.0025\n",
        "E [V vs RHE],Current [nA],Current range\n0.1,1500,3\n0.2,2500,3\n",
        "POTENTIAL (MV),CURRENT (UA)\n100,1.5\n200,2.5\n",
        "# E / V   I (mA)\n  0.1   0.0015\n  0.2   0.0025\n",
        "Potential,Current\nV,mA\n0.1,0.0015\n0.2,0.0025\n",
        "E vs Ag/AgCl (V),j (mA cm-2)\n0.1,0.0015\n0.2,0.0025\n",
    ],
)
def test_headers_with_units_need_no_mapping(read, text):
    (curve,) = read(text)
    np.testing.assert_allclose([*curve.potential, *curve.current], [0.1, 0.2, 1.5e-6, 2.5e-6])


def test_a_workbook_is_read_like_text(tmp_path):
    table = pd.DataFrame({"t (ms)": [0, 500], "E (V)": [0.1, 0.2], "I (mA)": [1.0, 2.0]})
    table.to_excel(tmp_path / "scan.xlsx", index=False)
    (curve,) = slgui.read_curves(tmp_path / "scan.xlsx")
    assert (list(curve.time), list(curve.current)) == ([0, 0.5], [1e-3, 2e-3])


def test_pairs_of_columns_side_by_side_are_curves(read):
    first, second = read("E (V),I (mA),E (V),I (mA)\n0.1,1,0.5,3\n0.2,2,0.6,4\n0.3,3,,\n")
    assert (list(first.potential), list(second.potential)) == ([0.1, 0.2, 0.3], [0.5, 0.6])
    assert first.name != second.name
    assert not second.notes


def test_a_mapping_names_columns_by_header_or_number(read):
    mapping = {"name": "table", "potential": "b", "current": "1", "current_unit": "nA"}
    (curve,) = read("a,b\n5,0.1\n6,0.2\n", mapping | {"scan_rate": 0.05})
    np.testing.assert_allclose([*curve.current, *curve.time], [5e-9, 6e-9, 0, 2])


@pytest.mark.parametrize("separator", [",", ", ", "  ", "\t"])
def test_bare_numbers_lose_no_row_to_a_header(read, separator):
    mapping = {"name": "table", "potential": "1", "current": "2", "current_unit": "mA"}
    (curve,) = read("0.1,5\n0.2,6\n0.3,7\n".replace(",", separator), mapping)
    assert list(curve.potential) == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Potential,Current\n0.1,15\n0.2,25\n", "'Current' names no unit"),
        ("E (V),Current (A/g)\n0.1,0.5\n0.2,0.6\n", "is a current in a unit"),
        ("E (V),Current / 1e-6 A\n0.1,0.5\n0.2,0.6\n", "is a current in a unit"),
        ("E (V),Current (×10⁻⁵ A)\n0.1,0.5\n0.2,0.6\n", "is a current in a unit"),
        ("E (V),Current (m A)\n0.1,0.5\n0.2,0.6\n", "is a current in a unit"),
        ("E (V),I (A)\n", "no rows"),
    ],
)
def test_a_unit_is_never_guessed_wildly(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
