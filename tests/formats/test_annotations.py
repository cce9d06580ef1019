"""--annotations: another table's columns, paired with the rows by name or by place."""

import shutil
from decimal import Decimal
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

ROWS = 40
VALUES = np.random.default_rng(0).normal(size=(ROWS, 5))
TEXTS = [f'I have {row} cats, "dogs"; and\tmore' for row in range(ROWS)]
NAMES = [f"doc-{row}" for row in range(ROWS)]
WRITERS = {
    "t.csv": lambda frame, name: frame.to_csv(name, index=False),
    "t.tsv": lambda frame, name: frame.to_csv(name, index=False, sep="\t"),
    "t.csv.gz": lambda frame, name: frame.to_csv(name, index=False),
    "t.jsonl": lambda frame, name: frame.to_json(name, orient="records", lines=True),
    "t.parquet": lambda frame, name: frame.to_parquet(name),
    "t.h5": lambda frame, name: frame.to_hdf(name, key="table", format="table"),
}


def write_named(ids):
    pd.DataFrame({"id": ids, "v": list(VALUES)}).to_parquet("named.parquet")


@pytest.mark.parametrize("name", WRITERS)
def test_a_table_of_the_same_length_is_paired_by_place(cli, name):
    np.save("a.npy", VALUES)
    WRITERS[name](pd.DataFrame({"text": TEXTS, "year": np.arange(ROWS) + 1990}), name)
    annotations = cli.preview("a.npy", "--annotations", name).annotations
    assert annotations["text"] == TEXTS
    assert annotations["year"] == list(range(1990, 1990 + ROWS))


@pytest.mark.parametrize("columns", [["text"], ["kind", "text"]])
@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.jsonl", "t.parquet"])
def test_a_table_needs_no_numbers(cli, name, columns):
    np.save("a.npy", VALUES)
    frame = pd.DataFrame({"kind": ["a", "b"] * (ROWS // 2), "text": [*TEXTS[1:], "Total"]})[columns]
    WRITERS[name](frame, name)
    assert cli.preview("a.npy", "--annotations", name).annotations == frame.to_dict("list")


def test_a_txt_file_has_a_text_in_each_line(cli):
    np.save("a.npy", VALUES)
    Path("t.txt").write_bytes("\r\n".join(TEXTS).encode())
    assert cli.preview("a.npy", "--annotations", "t.txt").annotations == {"text": TEXTS}


@pytest.mark.parametrize("ids", [NAMES, list(range(ROWS)), list(range(500, 500 + ROWS))])
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_names_pair_rows_in_any_order(cli, name, ids):
    write_named(ids)
    frame = pd.DataFrame({"id": ids, "text": TEXTS}).drop(index=3).sample(frac=1, random_state=0)
    WRITERS[name](frame.reset_index(drop=True), name)
    preview = cli.preview("named.parquet", "--annotations", name)
    assert preview.annotations == {"id": ids, "text": [*TEXTS[:3], None, *TEXTS[4:]]}
    assert "lacks 1 row" in " ".join(preview["warnings"])


def test_an_index_that_only_counts_is_no_name(cli):
    write_named(list(range(5, 5 + ROWS)))
    pd.DataFrame({"text": TEXTS, "size": np.arange(ROWS) / 2}).to_csv("t.csv")
    assert cli.preview("named.parquet", "--annotations", "t.csv").annotations["text"] == TEXTS


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"text": TEXTS[1:]}, "has 39 rows"),
        ({"id": ["doc-1"] * ROWS}, "more than one row named 'doc-1'"),
        ({"id": [f"other-{row}" for row in range(ROWS)]}, "No 'id' of"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(cli, frame, cause):
    write_named(NAMES)
    pd.DataFrame(frame).to_parquet("t.parquet")
    assert cause in cli.error("preview", "named.parquet", "--annotations", "t.parquet")


def test_they_choose_rows_and_stay_with_a_run(cli):
    Path("job").mkdir()
    np.save("job/a.npy", VALUES)
    pd.DataFrame({"text": TEXTS, "year": np.arange(ROWS)}).to_csv("job/t.csv", index=False)
    given = ("job/a.npy", "--annotations", "job/t.csv", "--where", "year<10")
    cli.cluster(*given, "-o", "job/run.h5", k=2)
    assert "data comes from" in cli.error("cluster", *given, "-k", 2, "--force", "-o", "job/t.csv")
    shutil.move("job", "moved")
    cli.json("export", "moved/run.h5", "-o", "kept.jsonl")
    assert list(pd.read_json("kept.jsonl", lines=True).text) == TEXTS[:10]


def test_an_export_can_add_them_later(cli):
    with h5py.File("a.h5", "w") as file:
        file["x"], file["text"] = VALUES, NAMES
    pd.DataFrame({"text": TEXTS}).to_csv("t.csv", index=False)
    cli.cluster("a.h5", "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "--annotations", "t.csv", "--text", "text.1", "-o", "o.parquet")
    assert list(pd.read_parquet("o.parquet")["text.1"]) == TEXTS


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("odd", ["42", "007", "Infinity", "# A heading", "Total"])
@pytest.mark.parametrize("place", [0, 5, ROWS - 1])
def test_no_text_is_taken_for_a_header_a_comment_or_a_total(cli, odd, place, index):
    write_named(NAMES)
    texts = [*TEXTS[:place], odd, *TEXTS[place + 1 :]]
    pd.DataFrame({"text": texts, "id": NAMES}).to_csv("t.csv", index=index)
    preview = cli.preview("named.parquet", "--annotations", "t.csv")
    assert preview.annotations["text"] == texts


@pytest.mark.parametrize("spelling", ["{:05}", "{:02}", "0704.{:04}", "1.{}"])
def test_ids_and_codes_that_look_like_numbers_stay_as_typed(cli, spelling):
    ids = [spelling.format(row) for row in range(ROWS)]
    write_named(ids)
    zips = [f"{row:05}" for row in range(ROWS)]
    pd.DataFrame({"id": ids, "text": TEXTS, "zip": zips})[::-1].to_csv("t.csv", index=False)
    preview = cli.preview("named.parquet", "--annotations", "t.csv")
    assert preview.annotations == {"id": ids, "text": TEXTS, "zip": zips}


def test_any_column_that_tells_the_rows_apart_pairs_them(cli):
    pd.DataFrame({"path": NAMES, "v": list(VALUES)}).to_parquet("a.parquet")
    pd.DataFrame({"text": TEXTS, "path": NAMES})[::-1].to_parquet("t.parquet", index=False)
    preview = cli.preview("a.parquet", "--annotations", "t.parquet")
    assert preview.annotations == {"path": NAMES, "text": TEXTS}


def test_an_index_left_from_shuffling_is_not_taken_for_ids(cli):
    write_named(list(range(ROWS)))
    pd.DataFrame({"text": TEXTS}, np.random.default_rng(0).permutation(ROWS)).to_parquet(
        "t.parquet"
    )
    assert cli.preview("named.parquet", "--annotations", "t.parquet").annotations["text"] == TEXTS


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ([*range(ROWS // 2)] * 2, range(ROWS), "more than one row named '0'"),
        (range(ROWS), range(1000, 1000 + ROWS), "No 'id' of"),
    ],
)
def test_ids_that_count_otherwise_are_refused(cli, ours, theirs, cause):
    write_named(list(ours))
    pd.DataFrame({"id": theirs, "text": TEXTS}).to_parquet("t.parquet")
    assert cause in cli.error("preview", "named.parquet", "--annotations", "t.parquet")


def test_reading_options_reach_the_table(cli):
    np.save("a.npy", VALUES)
    texts = [f"café {row}" for row in range(ROWS)]
    lines = "".join(f"{name}\t{text}\n" for name, text in zip(NAMES, texts, strict=True))
    Path("t.tsv").write_bytes(lines.encode("cp1252"))
    given = ("a.npy", "--annotations", "t.tsv", "--encoding", "windows-1252", "--header", "none")
    assert list(cli.preview(*given).annotations.values()) == [NAMES, texts]
    cli.cluster(*given, "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "--text", "text 1", "-o", "o.parquet")
    assert list(pd.read_parquet("o.parquet")["text 1"]) == texts
    Path("t.tsv").unlink()
    assert "--annotations" in cli.error("export", "run.h5", "-o", "again.parquet")


@pytest.mark.parametrize("first", [2**53, 2**64])
def test_decimal_ids_keep_their_digits_and_an_empty_column_is_no_number(cli, first):
    ids = [Decimal(first + row) for row in range(ROWS)]
    pd.DataFrame({"id": ids, "v": list(VALUES), "none": None}).to_parquet("a.parquet")
    annotations = cli.preview("a.parquet").annotations
    assert [int(each) for each in annotations["id"]] == ids
    assert annotations["none"] == [None] * ROWS
