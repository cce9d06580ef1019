"""Tables in text, as spreadsheets and scripts save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

CLEAN = "name,größe,count,kind\nAnn,1.5,1200,a\nBob,-2.25,,b\nZoë,0.125,3,a\n"
VALUES = [[1.5, 1200], [-2.25, np.nan], [0.125, 3]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def save(content):
    Path("table.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return "table.csv"


def notes(cli):
    return cli.run("preview", "table.csv").stderr


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "blanks": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "named separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"')
    .replace("-2.25", '"-2,25"')
    .replace("0.125", '"0,125"'),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands blanks": EUROPEAN.replace("1200", "1\u00a0200"),
    "amounts": CLEAN.replace("1200", '"$1,200.00"').replace("-2.25", "(2.25)"),
    "percent and minus": CLEAN.replace("0.125", "12.5%").replace("-", "\u2212"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split()),
    "titles": "Survey, 2024\nRows,3\n\n" + CLEAN,
    "padded titles": "Survey;;;\nRows;3;;\n;;;\n" + EUROPEAN,
    "units": CLEAN.replace("Ann", ",m,pieces,\nAnn"),
    "comments": "# made in 2024\n" + CLEAN.replace("Bob", "# checked, twice, by, hand\n# 1,2\nBob"),
    "header as comment": "# " + CLEAN,
    "empty lines": CLEAN.replace("Bob", "\nBob") + ",,,\n\n",
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()),
    "trailing separators in rows": CLEAN.replace(",a\n", ",a,\n").replace(",b\n", ",b,\n"),
    "NA": CLEAN.replace(",,", ",#N/A,"),
    "Excel's errors": EUROPEAN.replace(";;", ";#WERT!;"),
    "LibreOffice's errors": CLEAN.replace(",,", ",Err:502,"),
    "repeated header": CLEAN.replace("Bob", "name,größe,count,kind\nBob"),
    "totals and source": CLEAN + "Total,-0.625,1203,\n\nSource: a survey,,,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_clean_table(cli, way):
    seen = cli.preview(save(SAVED[way]))
    assert seen["column_names"] == ["größe", "count"]
    assert_array_equal(seen.values, VALUES)
    assert seen.annotations == {"name": ["Ann", "Bob", "Zoë"], "kind": ["a", "b", "a"]}
    assert seen.row_names == ["Ann", "Bob", "Zoë"]


@pytest.mark.parametrize(
    ("content", "names", "values"),
    [
        ("1,2,3\n4,5,6\n", None, [[1, 2, 3], [4, 5, 6]]),
        ("Results\n1,2.5\n4,5\n", None, [[1, 2.5], [4, 5]]),
        ("a,b\n---,---\n4.5-,\uff11\uff0e\uff15\n", ["a", "b"], [[-4.5, 1.5]]),
        ("NA,NA,3\n4,5,6\n", None, [[np.nan, np.nan, 3], [4, 5, 6]]),
        ("  1.0D+01\t2e-1\n 3 4 \n", None, [[10, 0.2], [3, 4]]),
        ("1,5 2,5\n3,5 4\n", None, [[1.5, 2.5], [3.5, 4]]),
        ("1.234\n5.678\n", None, [[1.234], [5.678]]),
        ("body mass\n1,5\n2,25\n", ["body mass"], [[1.5], [2.25]]),
        ("a,b\n1,5\n2,25\n", ["a", "b"], [[1, 5], [2, 25]]),
        ("a,a\n1,2\n", ["a", "a.1"], [[1, 2]]),
        ("0,1,2\n0.5,1,7\n", ["0", "1", "2"], [[0.5, 1, 7]]),
        ("0,1\n0.5,1.5\n", ["0", "1"], [[0.5, 1.5]]),
        ("0,1\n1,2.5\n", None, [[0, 1], [1, 2.5]]),
        ("a;b\n $ -   ; $ (3.50)\n - € ;:\n", ["a", "b"], [[0, -3.5], [0, np.nan]]),
        ("land,2019,2020\nPeru,5,6\nChad,7,8\n", ["2019", "2020"], [[5, 6], [7, 8]]),
        ("item,n\nSample 1,5\nSample 2,6\n", ["n"], [[5], [6]]),
        ("colour,n\n#f00,5\nblue,6\n", ["n"], [[5], [6]]),
    ],
)
def test_headers_and_separators(cli, content, names, values):
    seen = cli.preview(save(content))
    assert seen["column_names"] == names
    assert_array_equal(seen.values, values)


@pytest.mark.parametrize(
    ("content", "row_names"),
    [
        ('"x" "y"\n"7" 1 2\n"9" 3 4\n', [7, 9]),
        ("x\ty\nu\t1\t2\nv\t3\t4\n", ["u", "v"]),
        (",x,y\n7,1,2\n9,3,4\n", [7, 9]),
        (",0,1\n0,1,2\n1,3,4\n", [0, 1]),
        (f",x,y\n{2**64},1,2\n9,3,4\n", [str(2**64), "9"]),
        ('n,x,y\n"a ""b"",\nc",1,2\n\'=1+1,3,4\n', ['a "b",\nc', "=1+1"]),
        ("n,x,y\nu,1,2\nu,3,4\n", None),
    ],
)
def test_row_names(cli, content, row_names):
    seen = cli.preview(save(content))
    assert seen.row_names == row_names
    assert_array_equal(seen.values, [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("a,b\n1,oops\n2,3\n4,5\n", "1 cell of column 'b' from line 2 ('oops')"),
        ("a;b\n1,234;5\n", "line 2 ('1,234') of column 'a'"),
        ("a,b\n1,2\n3,4\n5\n", "missing values: line 4 ('5')"),
        ("a,b\n1,2\n3,4\nSum,6\n", "skipped: line 4 ('Sum,6')"),
        ("a,b\n1,2\n3,4\n1,1\n2,2\n7,9\n", "skipped: line 6 ('7,9')"),
        ("Title\na,b\n1,2\n", "starts in line 2"),
        ("1,5\n2,5\n", "read as separate numbers"),
        ("Results\n1,5\n2,5\n", "read as one number"),
    ],
)
def test_what_is_assumed_is_noted(cli, content, note):
    save(content)
    assert note in notes(cli)


def test_a_clean_file_needs_no_note(cli):
    save(CLEAN)
    assert notes(cli) == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('a,b\n"1,234",5\n', "line 2 ('1,234') of column 'a', the comma may mark"),
        ("a;b\n1.5;1\n2,5;1\n", "decimal point in line 2 ('1.5') and a decimal comma in line 3"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 ('5,6,7') has 3 cells"),
        ("a,b,c\n1,5,2,5,3\n1,5,2,5,3\n", "header in line 1 has 3 cells"),
        ("a,b\n1,5,2\n1,5,2\n", "one cell shorter"),
        ("a b\n1 2\n3\n4 5\n", "line 3 ('3') has 1 cell"),
        ("a,b\nx,1.234\ny,987\n", "line 2 ('1.234') of column 'b', the point may mark"),
        ("a;b\nx;12.500\ny;65\n", "the point may mark"),
        ("a,b\nx,y\n", "no column of numbers"),
        ("\n\n", "no column of numbers"),
        ('{"a": [1, 2, 3]}', "JSON"),
        ("@relation r\n@attribute a real\n@data\n1\n", "ARFF"),
        (b"\x00\x01\xfe\n", "not an HDF5 file"),
        (b"1.5,2.5\n" * 500 + bytes(512) + b"\n3,4\n", "line 501 holds a block of NULs"),
    ],
)
def test_what_is_unclear_is_refused(cli, content, cause):
    message = cli.error("preview", save(content))
    assert cause in message
    assert "table.csv" in message


def test_the_length_of_a_line_is_limited(cli):
    assert "longer than 32 MB" in cli.error("preview", save("1," * 20_000_000))


@pytest.mark.parametrize("unit", ["", " nm"])
def test_a_header_of_wavelengths_is_an_axis(cli, unit):
    axis = 400 + 2.5 * np.arange(20)
    spectra = np.random.default_rng(0).random((4, 20))
    frame = pd.DataFrame(spectra, columns=[f"{value}{unit}" for value in axis])
    frame.to_csv("table.csv", index=False)
    assert_array_equal(cli.preview("table.csv").values, spectra)
    frame.assign(fat=[1, 2, 3, 5]).to_csv("table.csv", index=False)
    seen = cli.preview("table.csv")
    assert (seen["subject"], seen.annotations) == ("spectra", {"fat": [1, 2, 3, 5]})
    assert seen["axes"][1]["values"] == list(axis)
    assert seen["axes"][1]["unit"] == (unit.strip() or None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_file_is_read_by_range(cli, encoding):
    values = np.random.default_rng(0).normal(size=(50_000, 3))
    names = [f'röw "{row}"\r\n😀' for row in range(len(values))]
    frame = pd.DataFrame(values, index=names, columns=list("abc"))
    frame.to_csv("table.csv", encoding=encoding, lineterminator="\r\n")
    seen = cli.preview("table.csv")
    assert_array_equal(seen.values, values)
    assert seen.row_names == names
    with open("table.csv", "a", encoding=encoding) as file:
        file.write("x,1,2,3,4\n")
    assert "line 100,002" in cli.error("preview", "table.csv")


def test_codes_and_names_keep_their_zeros(cli):
    Path("a.csv").write_text(",zip,x\n007,01234,1\n07,99501,2\n1.10,00501,4\n")
    seen = cli.preview("a.csv")
    assert seen.row_names == ["007", "07", "1.10"]
    assert seen.annotations["zip"] == ["01234", "99501", "00501"]
    assert seen["column_names"] == ["x"] and "leading zero" in seen["warnings"][0]


@pytest.mark.parametrize("title", ["Gain,5,1\nRate,100,2\n\n", "Survey,,\nPeriod,2023,2024\n,,\n"])
def test_settings_above_a_table_are_no_rows(cli, title):
    Path("a.csv").write_text(title + "name,x,y\n" + "".join(f"s{n},{n},0.5\n" for n in range(40)))
    seen = cli.preview("a.csv")
    assert (seen["rows"], seen["column_names"]) == (40, ["x", "y"])


def test_two_levels_of_names_as_pandas_writes_them(cli):
    Path("a.csv").write_text(",x,x,y\n,mean,std,mean\ncat,,,\na,1.5,2,3\nb,4,5.5,6\n")
    seen = cli.preview("a.csv")
    assert (seen.row_names, seen["column_names"]) == (["a", "b"], ["x mean", "x std", "y mean"])


@pytest.mark.parametrize("where", ["ok==true", "ok==TRUE", "ok!=False"])
def test_truth_is_filtered_whatever_its_case(cli, where):
    Path("a.csv").write_text("ok,x\nTRUE,1\nFALSE,3\nTRUE,5\n")
    assert cli.cluster("a.csv", "--where", where)["rows_left_out"] == 1
