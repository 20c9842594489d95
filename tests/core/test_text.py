import pytest

from slgui.core.text import ENCODINGS, decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "T (°C)\n90\n",
        "T (°C)\n9\n",
        "µL;€\n1;2",
        "a,b\n“Müller” – 5 ± 1,é\n",
        "id,y\n1,2\n",
        "T (°C);cost (€)\r\n" + "1,5;2\r\n" * 20,
        "Ewe/V;I/µA;j (mA/cm²)\r\n" + "1,5;2\r\n" * 20,
    ],
)
def test_short_files_decode_as_they_were_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("cp1250", "biały osad, mętny"),
        ("cp1251", "белый осадок"),
        ("cp932", "白色の沈殿"),
        ("gbk", "搅拌过夜"),
        ("cp1254", "ışık yok"),
    ],
)
def test_a_note_in_the_pcs_own_code_page_comes_back(monkeypatch, encoding, note):
    monkeypatch.setattr("slgui.core.text.ENCODINGS", [*ENCODINGS, encoding])
    text = f"id,T (°C),yield,note\r\nKLM-001,90,12.5,{note}\r\nKLM-002,95,40,\r\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("header", ["j (mA/cm²)", "d (Å)", "E½ (V)", "V (cm³)", "T (°C),Säure"])
def test_one_sign_above_a_long_table_stays_western(header):
    text = f"time/s,{header}\r\n" + "".join(f"{n},{n / 7:.4e}\r\n" for n in range(1000))
    assert decode(text.encode("cp1252")) == text
