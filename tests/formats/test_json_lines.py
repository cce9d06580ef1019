"""JSON Lines, as Python and pandas write them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TEXTS = ['a "quoted"\nNaN', "日本語 😀", "[1, 2.5, 3]", "back\\slash"]


def write(rows, name="a.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def records(vectors):
    return [
        {"id": f"d{row}", "text": TEXTS[row % 4], "meta": {"year": 2000 + row}, "embedding": own}
        for row, own in enumerate(vectors.tolist())
    ]


def embeddings(rows=12, columns=8):
    return np.random.default_rng(0).normal(size=(rows, columns)).astype("f4")


def test_vectors_are_the_matrix_and_the_rest_annotations(cli):
    vectors = embeddings()
    write(records(vectors))
    preview = cli.preview("a.jsonl")
    assert preview["dataset"] == "/embedding"
    assert np.array_equal(preview.values, vectors)
    assert preview.row_names == [f"d{row}" for row in range(12)]
    assert preview.annotations["text"] == TEXTS * 3
    assert [int(year) for year in preview.annotations["meta.year"]] == list(range(2000, 2012))


def test_a_long_packed_file_clusters_as_its_array_does(cli):
    vectors = embeddings(14_000, 64)
    write(records(vectors))
    Path("a.json.gz").write_bytes(gzip.compress(Path("a.jsonl").read_bytes(), 1))
    np.save("a.npy", vectors)
    assert cli.entries("a.json.gz")["/embedding"]["rows"] == pytest.approx(14_000, rel=0.1)
    for source, output in ("a.json.gz", "lines.npy"), ("a.npy", "array.npy"):
        cli.json("cluster", source, "-k", 5, "-o", output)
    assert np.array_equal(np.load("lines.npy"), np.load("array.npy"))


def test_what_is_missing_is_a_gap(cli):
    lines = (
        '{"v": null}',
        "",
        '{"v": [1, NaN, -Infinity]}',
        '{"v": []}',
        "{}",
        '{"v": [4,null,6.5]}',
    )
    Path("a.jsonl").write_text("\ufeff" + "\r\n".join(lines))
    expected = np.full((5, 3), np.nan)
    expected[1, 0], expected[4, 0], expected[4, 2] = 1, 4, 6.5
    assert np.array_equal(cli.preview("a.jsonl").values, expected, equal_nan=True)


def test_plain_numbers_are_columns(cli):
    frame = pd.DataFrame({"id": [2**62 + 1, 7, 8], "x": [1.5, None, 3], "n": [1, 2, 3]})
    frame["ok"] = [True, False, True]
    frame["tokens"] = [[1], [2, 3], [4]]
    frame.to_json("t.json", orient="records", lines=True)
    preview = cli.preview("t.json")
    assert np.array_equal(preview.values, frame[["x", "n"]], equal_nan=True)
    assert [int(name) for name in preview.row_names] == list(frame["id"])
    assert preview.annotations["ok"] == ["true", "false", "true"]
    assert preview.annotations["tokens"] == ["[1]", "[2,3]", "[4]"]


def test_repeated_ids_name_no_rows_and_a_line_may_be_a_vector(cli):
    write([{"id": "same", "v": [0.5, row, 2]} for row in range(3)])
    assert cli.preview("a.jsonl").row_names is None
    write(np.eye(3).tolist())
    assert np.array_equal(cli.preview("a.jsonl").values, np.eye(3))


@pytest.mark.parametrize("rows", [5, 5000])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"embedding": [0.5, 1]}', "64 values in line 1, and 2 in line {:,}"),
        (b'{"embedding": "timeout"}', "no list of numbers in line {:,}"),
        (b'{"embedding": [0.5, 0.', "line {:,} is not one whole JSON value"),
        (b'{"text": "caf\xe9"}', "line {:,} is not text in UTF-8"),
    ],
)
def test_a_bad_line_is_named(cli, rows, line, cause):
    write(records(embeddings(rows, 64)))
    with open("a.jsonl", "ab") as file:
        file.write(line)
    assert cause.format(rows + 1) in cli.error("cluster", "a.jsonl", "-k", 2)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda own: {"embedding": [own]},
        lambda own: {"embedding": json.dumps(own)},
        lambda own: {"response": {"data": [{"index": 0, "embedding": own}]}},
        lambda own: {"input_ids": [7] * 30, "embedding": own},
        lambda own: {"logprobs": [0.5] * (20 + int(9 * abs(own[0]))), "embedding": own},
        lambda own: {"hash": 2**100, "text": "😀 \\ud83d \ud83d", "embedding": own},
    ],
)
def test_the_embedding_is_found_as_services_write_it(cli, wrap):
    vectors = embeddings()
    write({"weight": row} | wrap(own) for row, own in enumerate(vectors.tolist()))
    assert cli.cluster("a.jsonl")["dataset"].endswith("embedding")
    preview = cli.preview("a.jsonl")
    assert np.array_equal(preview.values, vectors)
    if "hash" in preview.annotations:
        assert preview.annotations["hash"][0] == str(2**100)
        assert preview.annotations["text"][0] == "😀 \\ud83d \ufffd"
    assert "embedding" in cli.error("preview", "a.jsonl", "--dataset", "emb")


def test_other_numbers_never_stand_in_for_faulty_vectors(cli):
    write({"weight": row, "v": [row] * (7 if row == 9 else 8)} for row in range(40))
    assert "7 in line 10" in cli.error("cluster", "a.jsonl", "-k", 2)
    write({"weight": row, "text": "x" * 50_000, "v": [0.5] * 8 * (row > 99)} for row in range(120))
    assert "no vector before line 101" in cli.error("cluster", "a.jsonl", "-k", 2)


def test_other_json_is_refused(cli):
    pd.DataFrame(np.eye(3)).to_json("a.json")
    assert "JSON Lines" in cli.error("list", "a.json")
    write([{"text": "only words"}])
    assert "has no numbers" in cli.error("preview", "a.jsonl")
