"""In a table in text, every row keeps its place and only data is clustered."""

import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

VALUES = np.random.default_rng(0).normal(5, 2, (12, 3)).round(2)
GAP = np.nan


def save(*lines):
    Path("t.csv").write_text("\n".join(lines) + "\n")
    return "t.csv"


def rows(first=lambda row: [], separator=",", last=lambda row: []):
    cells = ([*first(row), *values, *last(row)] for row, values in enumerate(VALUES))
    return [separator.join(map(str, each)) for each in cells]


def named(separator=","):
    return rows(lambda row: [f"s{row}"], separator)


def cells_of(file, separator=","):
    with open(file, newline="") as text:
        return list(csv.reader(text, delimiter=separator))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a,b\n,\n1,2\n,\n\n3,4\n,\n", [[GAP, GAP], [1, 2], [GAP, GAP], [3, 4]]),
        (",\n1.5,2\n3,4\n", [[GAP, GAP], [1.5, 2], [3, 4]]),
        ('a\n1\n\n""\n# note\n2\n\n', [[1], [GAP], [GAP], [2]]),
        ("a\r\r\n1\r\r\n2\r\r\n", [[1], [2]]),
        ("n,a,b\nu,,\nv,NA,NA\nw,1,2\n", [[GAP, GAP], [GAP, GAP], [1, 2]]),
        ("n,a,b\n,m,s\nu,,\nw,1,2\n", [[GAP, GAP], [1, 2]]),
        ("n,a,b\nu,<5,*\nw,1,2\n", [[GAP, GAP], [1, 2]]),
        ("n,a\n# u,1\nv,2\n#,3\n# w,\n# a note\nx,4\n", [[1], [2], [3], [GAP], [4]]),
        ("a,b\n1,2\n#3,4\n5,6\n", [[1, 2], [GAP, 4], [5, 6]]),
        ('n,a\n"u,\nv,1\nw",2\n', [[GAP], [1], [2]]),
        ("0,1\n0.5,1.5\n0,1\n", [[0.5, 1.5], [0, 1]]),
    ],
)
def test_a_record_between_others_is_a_row(cli, content, values):
    Path("t.csv").write_bytes(content.encode())
    assert_array_equal(cli.preview("t.csv").values, values)


def test_empty_rows_count_across_a_long_file(cli):
    save("a,b", "1,2", *[","] * 200_000, "3,4", *[","] * 200_000)
    assert cli.json("preview", "t.csv")["rows"] == 200_002


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize(
    "odd", [{2: '"So', 7: 'far."'}, {3: '"'}, {0: '"', 11: '"'}, {1: '"5x7', 2: '12"', 5: '"a'}]
)
def test_a_stray_quote_is_a_letter(cli, separator, odd):
    names = [odd.get(row, f"w{row}") for row in range(12)]
    seen = cli.preview(save(*rows(lambda row: [names[row]], separator)))
    assert_array_equal(seen.values, VALUES)
    assert list(seen.annotations.values()) == [names]


def test_stray_quotes_in_one_line_or_far_apart(cli):
    lines = [f"a{row}\t{row}\tb" for row in range(60_000)]
    lines[5], lines[9], lines[40_000] = '"a\t5\tb"', 'a\t9\t"b', 'a\t40000\tb"'
    lines[40_001] = '"a\t40001\tb'
    assert_array_equal(cli.preview(save("s\tx\tt", *lines)).values[:, 0], range(60_000))


@pytest.mark.parametrize("place", [0, 1, 3])
def test_quoted_cells_span_lines(cli, place):
    frame = pd.DataFrame(VALUES, columns=list("abc"))
    texts = ["To Bo\n2, High St\nYork", "a,b\nc,d", '"x"\n\n# y', "1,2,3\nend"] * 3
    frame.insert(place, "text", texts)
    frame.to_csv("t.csv", index=False)
    seen = cli.preview("t.csv")
    assert_array_equal(seen.values, VALUES)
    assert seen.annotations["text"] == texts


@pytest.mark.parametrize(
    ("odd", "values"),
    [
        (["<5", "> 1e3", "*", "n.d.", "≤2"], [GAP] * 5),
        (["12 mg", "lost", "12-15"], [GAP] * 3),
        (["refused"] * 4, [GAP] * 4),
        (["07"], [7]),
    ],
)
def test_odd_cells_leave_a_column_measured(cli, odd, values):
    seen = cli.preview(save("x,dose", *(f"0.5,{cell}" for cell in [10, *odd, *range(11, 19)])))
    assert_array_equal(seen.values[:, 1], [10, *values, *range(11, 19)])
    assert "'dose'" in seen["warnings"][0] and "line 3" in seen["warnings"][0]
    assert np.isfinite(values[0]) or f"{len(odd)} cell" in seen["warnings"][0]


@pytest.mark.parametrize(
    "codes",
    [
        "10115 01067 80331 20095",
        "01 02 03 11",
        "1 2 3 4 5 X Y MT",
        "<5 5-9 >9 7",
        "* ** * ***",
        "250.01 428 V27 " * 4,
        "1.0 2.1 1.2.3 " * 4,
        "1 9 17 22 X " * 2,
    ],
)
def test_codes_stay_text(cli, codes):
    seen = cli.preview(save("x,code", *(f"0.5,{code}" for code in codes.split())))
    assert seen.annotations == {"code": codes.split()}


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        (["Mean", "SD", "Min", "Max"], 0),
        (["min", "max"], 0),
        (["Mean", "S.D.", "Skew"], 0),
        (["Average:", "Std. Dev.", "N"], 0),
        (["count", "mean", "std", "min", "25%", "50%", "75%", "max"], 0),
        (["Max", "TOTAL (all)"], 1),
        (["Mean", "Std Dev", "%CV"], 0),
        (["Mittelwert", "Standardabweichung"], 0),
        (["Median"], 0),
        (["SD"], 1),
        (["SD", "SE"], 2),
        (["average"], 1),
        (["total"] * 3, 3),
        (["mean", "sd", "mean", "sd"], 4),
    ],
)
def test_summary_rows_are_no_data(cli, labels, kept):
    above = np.array([*VALUES, *[[1, 2, 3]] * kept])
    true = {"mea": above.mean(0), "ave": above.mean(0), "mit": above.mean(0), "min": above.min(0)}
    true |= {"max": above.max(0), "tot": above.sum(0), "cou": [12] * 3, "med": np.median(above, 0)}
    lines = [f"{label},1,2,3" for label in labels[:kept]]
    for label in labels[kept:]:
        values = np.round(true.get(label[:3].lower(), above.std(0, ddof=1)), 2)
        lines.append(",".join(map(str, [label, *values])))
    assert_array_equal(cli.preview(save("n,a,b,c", *named(), *lines)).values, above)


def test_sums_are_known_in_any_language(cli):
    sums = ",".join(f"{value:.2f}" for value in VALUES.sum(0))
    assert_array_equal(cli.preview(save("n,a,b,c", *named(), f"Razem,{sums}")).values, VALUES)


def cells(label, values):
    return ",".join([label, *(f"{value:.2f}" for value in values)])


@pytest.mark.parametrize(
    "footer",
    [
        [cells("", VALUES.sum(0)), cells("", VALUES.mean(0))],
        [cells("Total", VALUES.sum(0)), "Source: census,,,"],
        [",,,", "Summary,,,", cells("Media", VALUES.mean(0)), cells("DE", VALUES.std(0))],
    ],
)
def test_a_footer_is_known_by_its_values(cli, footer):
    assert_array_equal(cli.preview(save("n,a,b,c", *named(), *footer)).values, VALUES)


@pytest.mark.parametrize(
    "lines",
    [
        [f"d{row},{2**row},{3 * 2**row},{2**row / 1000}" for row in range(25)],
        ["u,0,0,1", "v,1,0,0", "w,0,0,1", "x,0,1,0", "y,0,0,1", "z,1,1,0"],
        [*named(), cells("s12", VALUES.mean(0))],
        [*named(), ",,,", "s99,,,"],
        ["bob,absent,,", *named()],
        ["bob,failed,failed,failed", *named()],
        [*named()[:5], ",,,", "bob,lost,lost,lost", *named()],
    ],
)
def test_no_row_vanishes_for_its_looks(cli, lines):
    assert cli.json("preview", save("n,a,b,c", *lines))["rows"] == len(lines)


@pytest.mark.parametrize("options", [[], ["--header", 1]])
@pytest.mark.parametrize("above", [0, 30])
def test_a_word_in_the_only_column_is_a_gap(cli, above, options):
    lines = [f"s{row},{row}.5" for row in range(100)]
    lines[above:above] = [",", "bob,absent"] if above else ["bob,absent"]
    seen = cli.preview(save("name,score", *lines), *options)
    assert (seen["rows"], seen["column_names"]) == (len(lines), ["score"])


def test_a_second_table_is_refused(cli):
    file = save("a,b,c", *rows()[:4], "", "d,e,f", *rows(), *rows())
    assert "line 7 ('d,e,f') seems to start a second table" in cli.error("preview", file)


@pytest.mark.parametrize("firsts", [[7, 3, 9, 4] * 3, np.arange(12) / 4])
def test_a_first_cell_may_be_a_gap(cli, firsts):
    seen = cli.preview(save(",4.5,1.25,7.5", *rows(lambda row: [firsts[row]])))
    assert_array_equal(seen.values, [[GAP, 4.5, 1.25, 7.5], *np.c_[firsts, VALUES]])


def test_empty_rows_at_the_end_are_noted(cli):
    assert "2 empty rows" in cli.preview(save("a,b,c", *rows(), ",,", ",,"))["warnings"][0]


@pytest.mark.parametrize(
    ("place", "text"),
    [(0, "Main Street, 1\nRome"), (1, "we sold\n1,000 units"), (1, "sizes\n10, 12")],
)
def test_quotes_hold_lines_that_look_like_rows(cli, place, text):
    frame = pd.DataFrame({"a": VALUES[:, 0]})
    frame.insert(place, "text", text)
    frame.to_csv("t.csv", index=False)
    assert cli.preview("t.csv").annotations["text"] == [text] * 12


def test_ditto_marks_join_no_rows(cli):
    assert cli.json("preview", save("site,a", "x,1", '",2', '",3', "y,4"))["rows"] == 4


@pytest.mark.parametrize(("separator", "inner"), [("\t", ","), (",", ";"), (",", "|")])
def test_a_list_in_a_cell_is_not_split(cli, separator, inner):
    lines = rows(separator=separator, last=lambda row: [inner.join(["34041283"] * 4)])
    assert_array_equal(cli.preview(save(separator.join("abcd"), *lines)).values, VALUES)


@pytest.mark.parametrize("first", ["#", "#id", "# id"])
def test_names_that_start_with_a_hash(cli, first):
    seen = cli.preview(save(f"{first},a,b,c", "x,,,", *named()))
    assert (seen["rows"], seen["column_names"], seen["warnings"]) == (13, list("abc"), [])
    cli.cluster("t.csv", "-o", "out.csv")
    assert cells_of("out.csv")[0] == [first, *"abc", "cluster"]


@pytest.mark.parametrize("price", ["12,50 zł", "R$ 12,50"])
def test_prices_are_numbers(cli, price):
    assert_array_equal(cli.preview(save("n;price", f"u;{price}")).values, [[12.5]])


def test_one_leading_zero_among_many_long_numbers(cli):
    seen = cli.preview(save("x,dose", "1,00750", *(f"1,{10_000 + row}" for row in range(30))))
    assert list(seen.values[0]) == [1, 750]


HEADERS = {
    "units": (["n,a,b,c", "-,m,s,kg", ",(min),(max),"], "a b c"),
    "types and roles": (["n,a,b,c", "s,c,c,c", "meta,,,"], "a b c"),
    "types without roles": (["n,a,b,c", "s,c,c,c", ",,,"], "a b c"),
    "long and short names": (["ID,A,B,C", "Id,Aa,Bb,Cc", "Id,a,b,c", ",(m),(m),(s)"], "A B C"),
    "numbers above types": (["n,9,4,7", "d,c,c,c", "class"], "9 4 7"),
    "empty corner": ([",9,4,7.5"], "9 4 7.5"),
    "levels": (["who,p,p,p", "part,u,u,v", "axis,x,y,x"], "p_u_x p_u_y p_v_x"),
    "levels of numbers": ([",u,u,v", ",0,1,0", "n,,,"], "u_0 u_1 v_0"),
    "pivot": ([",u,u,u", "year,7,8,9", "n,,,"], "u_7 u_8 u_9"),
    "pivot of one value": (["n,10,20,30"], "10 20 30"),
    "aggregates": ([",a,b,c", ",mean,max,min", "n,,,"], "a b c"),
    "GCT": (["#1.3", "12,3,0,3", "n,a,b,c", "cell,u,u,v", "dose,1,5,5", "drug,x,y,x"], "a b c"),
    "dashes for units": (["n,a,b,c", ",-,-,-"], "a b c"),
    "bounds for names": (["n,<5,>5,>9"], "<5 >5 >9"),
    "a longer title": (["TOA5,site,CR1000,123,x,y", "n,a,b,c", "TS,V,C,%"], "a b c"),
    "merged cells": ([",u,,v", "n,a,b,c"], "a b c"),
    "settings": (["!who,p,q,r", "!n,1,1,1", "!kind,u,u,u", "!begin", "n,a,b,c"], "a b c"),
    "rule": (["n,a,b,c", "---,---,---,---"], "a b c"),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_text_above_the_numbers_is_the_header(cli, kind):
    lines, names = HEADERS[kind]
    seen = cli.preview(save(*lines, *named()))
    assert_array_equal(seen.values, VALUES)
    assert [name.replace(" ", "_") for name in seen["column_names"]] == names.split()


def test_the_first_column_below_levels_is_the_index(cli):
    seen = cli.preview(save("part,u,u,v", "axis,x,y,x", *rows(lambda row: [row])))
    assert_array_equal(seen.values, VALUES)
    assert seen.row_names == list(range(12))


@pytest.mark.parametrize(("name", "first"), [("", lambda row: row + 1), ("sex", lambda row: "f")])
def test_names_behind_a_counter_or_a_category_name_the_rows(cli, name, first):
    seen = cli.preview(save(f"{name},n,a,b,c", *rows(lambda row: [first(row), f"s{row}"])))
    assert_array_equal(seen.values, VALUES)
    assert seen.row_names == [f"s{row}" for row in range(12)]


def test_the_header_can_be_named(cli):
    seen = cli.preview(save(*["1;2;3;4"] * 30, "0,0.5,4", *rows()), "--header", 31)
    assert (seen["column_names"], seen["warnings"]) == (["0", "0.5", "4"], [])
    assert_array_equal(seen.values, VALUES)
    seen = cli.preview(save("0,1,2", *rows()), "--header", "none")
    assert_array_equal(seen.values, [[0, 1, 2], *VALUES])
    assert "line 50 has no names" in cli.error("preview", "t.csv", "--header", 50)


def test_numbers_in_text_do_not_outweigh_tabs(cli):
    seen = cli.preview(save("t\tx", "in 1999, 2000, 2001\t1", "or 2002, 2003, so\t2"))
    assert_array_equal(seen.values, [[1], [2]])


def test_the_names_of_a_turned_table_are_never_gaps(cli):
    names = [*map(str, range(100, 111)), "MT1"]
    seen = cli.preview(save("id,a,b,c", *rows(lambda row: [names[row]])), "--feature-axis", 0)
    assert seen["column_names"] == names


VECTORS = np.random.default_rng(1).normal(size=(12, 20)).round(6)
SPELLINGS = {
    "JSON": lambda vector: json.dumps(vector.tolist()),
    "NumPy": str,
    "NumPy's repr": lambda vector: repr(vector.astype("f4")),
    "NumPy's scalars": lambda vector: str(list(vector)),
    "nested": lambda vector: str(vector[None]),
    "tuple": lambda vector: str(tuple(vector.tolist())),
    "SQL": lambda vector: "{" + ",".join(map(str, vector)) + "}",
    "bare": lambda vector: " ".join(map(str, vector)),
}


def save_vectors(cells, separator=","):
    frame = pd.DataFrame({"text": [f"a, b {row}" for row in range(12)], "n": range(3, 15)})
    frame.assign(vector=cells, x=0.5).to_csv("t.csv", sep=separator, index=False)
    return "t.csv"


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_column_of_vectors_is_the_matrix(cli, spelling, separator):
    cells = [None if row == 4 else SPELLINGS[spelling](each) for row, each in enumerate(VECTORS)]
    seen = cli.preview(save_vectors(cells, separator))
    assert_allclose(seen.values, np.where(np.arange(12)[:, None] == 4, GAP, VECTORS), atol=1e-6)
    assert (list(seen.annotations), seen["column_names"][1]) == (["text", "n", "x"], "vector[1]")


@pytest.mark.parametrize(
    ("odd", "cause"),
    [("[1.5, 2]", "has 2 numbers, but others have 20"), ("[1.5 2 ... 3 4]", "is cut short")],
)
def test_a_broken_vector_is_refused_unless_other_columns_are_meant(cli, odd, cause):
    file = save_vectors([odd, *(str(each.tolist()) for each in VECTORS[1:])])
    assert f"line 2 of column 'vector' {cause}" in cli.error("cluster", file, "-k", 2)
    assert cli.cluster(file, "--columns", "n,x")["columns"] == 2
    assert cli.cluster(file, "--columns", "!vector")["source_columns"] == 2


def test_vectors_are_datasets(cli):
    save("u,v,tags", *(f'[1.5, {n}],"[{n}, 2]","{list(range(n + 2))}"' for n in range(5)))
    assert list(cli.entries("t.csv")) == ["/", "/u", "/v"]
    assert "--dataset /u" in cli.error("preview", "t.csv")
    assert_array_equal(cli.preview("t.csv", "--dataset", "v").values, [[n, 2] for n in range(5)])
    assert cli.cluster("t.csv", "--columns", "v")["columns"] == 2
    assert cli.cluster("t.csv", "--columns", "v[1]")["inertia"] == 0


def test_a_run_on_vectors_finds_them_again(cli):
    file = save_vectors([str(each) for each in VECTORS])
    cli.cluster(file, "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "-o", "out.csv")
    cli.json("assign", file, "--model", "run.h5", "-o", "again.csv")
    assert [line[:-1] for line in cells_of("out.csv")] == cells_of(file)
    assert cells_of("again.csv") == cells_of("out.csv")


def test_the_table_export_has_the_cells_as_typed(cli):
    typed = [
        ["", "v", "v", "note", "x"],
        ["007", "1,10", "-5%", " padded ", "1"],
        ["8", "NA", "+1E2", "'-5", "2"],
        ["", "", "", "", ""],
        ["9", "-0,50", "<5", "=A1", "30"],
    ]
    cli.cluster(save(*map(";".join, typed)), "--columns", "x", "-o", "out.csv", k=2)
    typed[4][3] = "'=A1"
    assert [line[:-1] for line in cells_of("out.csv")] == typed
    assert cells_of("out.csv")[3][-1] == "-1"


def test_so_has_that_of_several_files(cli):
    Path("a.csv").write_text("x,only,y\n1.10,u,2\n")
    Path("b.csv").write_text("y,x\n4.0,3e0\n")
    cli.cluster("a.csv", "b.csv", "-o", "out.csv")
    assert Path("out.csv").read_text() == "x,y,file,cluster\n1.10,2,a.csv,0\n3e0,4.0,b.csv,0\n"


def test_a_cluster_keeps_the_texts_of_a_long_table(cli):
    count = 30_000
    frame = pd.DataFrame({"x": np.arange(count) % 2, "long": "z" * 80})
    frame = frame.assign(name=[f"n{row}" for row in range(count)])
    frame.to_csv("t.csv", index=False)
    cli.cluster("t.csv", "--init", "first", "--format", "rows", "--cluster", 1, "-o", "o.h5", k=2)
    with h5py.File("o.h5") as file:
        assert list(file["annotations/name"].asstr()) == list(frame.name[1::2])


def test_a_run_file_quotes_no_odd_cell(cli):
    save("n,x,secret", "u,1,2.5", "v,2,<4711", "w,3,0815", "y,4,3.5", "Total,10,4242")
    cli.cluster("t.csv", "--columns", "x", "-o", "run.h5")
    with h5py.File("run.h5") as run:
        notes = str(list(run["source"].attrs["notes"]))
    assert "1 cell" in notes and not any(cell in notes for cell in ["4711", "0815", "4242"])


@pytest.mark.parametrize(
    "columns",
    [
        [VALUES[:, 0]],
        [np.arange(12) % 5, VALUES[:, 0]],
        [20 + np.arange(12) % 5, 150 + np.arange(12) % 7, 7000 + np.arange(12) % 3],
        [np.append(VALUES[:, 0], GAP)],
    ],
)
def test_a_frame_without_names_keeps_its_rows(cli, columns):
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame.to_csv("t.csv", index=False)
    assert_allclose(cli.preview("t.csv").values, frame.values)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_line_break_in_the_middle_column_splits_no_row(cli, separator):
    frame = pd.DataFrame(np.tile(VALUES, 2), columns=list("abcdef"))
    frame.insert(3, "note", ["one\ntwo", "fine", "fine"] * 4)
    frame.to_csv("t.csv", index=False, sep=separator)
    assert_allclose(cli.preview("t.csv").values, np.tile(VALUES, 2))


def test_ratings_at_the_end_are_no_summaries(cli):
    file = save("rating,a,b,c", *named(), "average,31.5,42.5,53.5", "max,0.5,0.25,0.75")
    assert cli.preview(file)["rows"] == 14


@pytest.mark.parametrize("units", ["name,mg/L,-,-", "id,s,m/s,1"])
def test_units_are_no_row(cli, units):
    assert_allclose(cli.preview(save("sample,a,b,c", units, *named())).values, VALUES)
