"""Keywords, duplicates, samples, and the export of the rows that are kept."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

EXAMPLE = Path(__file__).parents[2] / "resources/examples/definitions.parquet"
AWKWARD = [
    "=1+1",
    "",
    None,
    'a "b",\r\nc\t',
    " \u2028😀 ",
    "\x00\x1b",
    "<b>é</b>",
    "NA",
    "x" * 70_000,
]


def write_set(texts, values=None, **more):
    """Without values, the rows lie in three groups, to which they are dealt in turn."""
    rows = np.arange(len(texts))
    if values is None:
        values = np.random.default_rng(0).normal(size=(len(texts), 6)) + 30 * np.eye(6)[rows % 3]
    table = {"id": rows + 100, "text": texts, **more, "embedding": list(values.astype(np.float32))}
    pq.write_table(pa.table(table), "set.parquet")
    return values.astype(np.float32)


def exported(cli, *arguments):
    cli.json("export", "run.h5", *arguments, "-o", "out.parquet")
    return pd.read_parquet("out.parquet")


@pytest.mark.parametrize("source", ["set.parquet", "set.jsonl"])
def test_parquet_and_json_lines_give_each_text_back(cli, source):
    write_set(AWKWARD)
    records = pq.read_table("set.parquet").to_pylist()
    Path("set.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    cli.cluster(source, "-o", "run.h5", k=3)
    for name in "out.parquet", "out.jsonl":
        assert cli.json("export", "run.h5", "-o", name)["output_rows"] == len(AWKWARD)
    lines = [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]
    assert lines == pq.read_table("out.parquet").to_pylist()
    assert list(lines[0]) == ["id", "text", "cluster", "cluster_name"]
    assert [(line["id"], line["text"]) for line in lines] == list(enumerate(AWKWARD, 100))


def test_csv_has_the_same_fields_and_no_formula(cli):
    write_set(AWKWARD)
    cli.cluster("set.parquet", "-o", "out.csv", k=3)
    assert Path("out.csv").read_text().startswith("id,text,cluster,cluster_name\n100,'=1+1,")


def test_any_field_can_be_chosen(cli):
    images = [b"\x89PNG\r\n\x1a\n\x00" + bytes([row]) for row in range(60)]
    values = write_set([f"a text of {row}" for row in range(60)], image=images, size=[0.5] * 60)
    cli.cluster("set.parquet", "--map", "-o", "run.h5", k=3)
    assert list(exported(cli))[-2:] == ["map_x", "map_y"]
    fields = ["embedding", "image", "size", "row", "distance", "cluster", "map_y"]
    frame = exported(cli, "--fields", ",".join(fields))
    assert list(frame) == fields
    assert_array_equal(np.stack(frame.embedding), values)
    assert list(frame.image) == images
    means = pd.DataFrame(values).groupby(frame.cluster).transform("mean")
    assert_allclose(frame.distance, np.linalg.norm(values - means, axis=1), rtol=1e-4)
    cli.json("export", "run.h5", "--format", "map", "-o", "map.npy")
    assert_array_equal(frame.map_y, np.load("map.npy")[:, 1])


def test_keywords_follow_the_formula(cli):
    topics = ["Apple and pear", "the train and BUS", "rain and snow 1999"]
    texts = [f"{topics[row % 3]} {['often', 'never'][row % 2]} a" for row in range(60)]
    texts[0] += " rare rare"
    write_set(texts)
    cli.cluster("set.parquet", "-o", "run.h5", k=3)
    cli.json("export", "run.h5", "--format", "keywords", "-o", "words.csv")
    words = pd.read_csv("words.csv")
    assert list(words) == ["cluster", "word", "score"]
    labels = exported(cli).cluster
    of = {row: words[words.cluster == labels[row]] for row in range(3)}
    assert [list(of[row].word) for row in range(3)] == [
        ["apple", "pear", "rare"],
        ["bus", "the", "train"],
        ["rain", "snow"],
    ]
    per_cluster = (81 + 100 + 80) / 3
    expected = [count / 81 * np.log1p(per_cluster / count) for count in (20, 20, 1)]
    assert_allclose(of[0].score, expected, rtol=1e-6)
    assert exported(cli, "--keyword-names").cluster_name[0] == "apple, pear, rare"


@pytest.mark.parametrize(
    ("topics", "words"),
    [
        (["我们喜欢足球", "我们喜欢音乐", "我们喜欢电脑"], ["足球", "音乐", "电脑"]),
        (["これは電車です", "これはコーヒーです", "これは天気です"], ["電車", "コーヒー", "天気"]),
        (["ฉันชอบดนตรี", "ฉันชอบอาหาร", "ฉันชอบทะเล"], ["ดนตรี", "อาหาร", "ทะเล"]),
        (["Это ПОЕЗД", "Это Straße", "Это संगीत"], ["поезд", "strasse", "संगीत"]),
    ],
)
def test_keywords_are_found_in_any_script(cli, topics, words):
    write_set(topics * 10)
    cli.cluster("set.parquet", "--keyword-names", "-o", "out.parquet", k=3)
    assert list(pd.read_parquet("out.parquet").cluster_name[:3]) == words


def test_the_example_has_keywords_and_a_run_file_has_no_text(cli):
    cli.cluster(EXAMPLE, "-o", "run.h5", k=10)
    assert b"flowers" not in Path("run.h5").read_bytes()
    frame = exported(cli, "--keyword-names", "--fields", "topic,cluster_name")
    commonest = frame.groupby("topic").cluster_name.agg(lambda names: names.mode()[0])
    assert "flowers" in commonest["plant"] and "period" in commonest["time"]


def first_rows_of_groups(close):
    groups = connected_components(close, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


@pytest.mark.parametrize("columns", [3, 48])
@pytest.mark.parametrize("limit", ["within", "above", "cosine"])
def test_duplicates_are_those_of_all_pairs(cli, columns, limit):
    rng = np.random.default_rng(3)
    values = rng.normal(size=(3000, columns))
    values[1000:1600] = values[:600] + rng.normal(size=(600, columns)) * rng.random((600, 1)) * 0.1
    values[2000:2400] = values[5]
    values = write_set(["a b c"] * 3000, values).astype(float)
    cli.cluster("set.parquet", *["--metric", "cosine"] * (limit == "cosine"), "-o", "run.h5", k=4)
    if limit == "within":
        flag, close = ("--duplicates-within", 0.15), cdist(values, values) <= 0.15
    else:
        flag, close = ("--duplicates-above", 0.999), cdist(values, values, "cosine") <= 0.001
    firsts = first_rows_of_groups(close)
    cli.json("export", "run.h5", *flag, "--format", "duplicates", "-o", "groups.csv")
    listed = pd.read_csv("groups.csv").groupby("group").id.agg(list)
    shared = sorted(first for first, size in Counter(firsts).items() if size > 1)
    assert list(listed) == [list(np.flatnonzero(firsts == first) + 100) for first in shared]
    assert_array_equal(exported(cli, *flag).id - 100, np.unique(firsts))


def test_equal_rows_and_equal_directions_are_duplicates(cli):
    values = np.random.default_rng(4).integers(-50, 50, size=(50, 8)).astype(float)
    values[10], values[20], values[30:32] = values[1], 3 * values[2], 0
    write_set(["a b c"] * 50, values)
    cli.cluster("set.parquet", "-o", "run.h5", k=2)
    everyone = set(range(100, 150))
    assert everyone - set(exported(cli, "--duplicates-within", 0).id) == {110, 131}
    assert everyone - set(exported(cli, "--duplicates-above", 1).id) == {110, 120}


def test_samples_and_clusters(cli):
    values = write_set(["a b c"] * 90)
    cli.cluster("set.parquet", "-o", "run.h5", k=3)
    whole = exported(cli, "--fields", "row,cluster,distance")
    assert set(exported(cli, "--keep", "0,2", "--drop", 2).cluster) == {0}
    assert len(exported(cli, "--per-cluster", 1000)) == 90
    chance = exported(cli, "--per-cluster", 4)
    assert list(chance.cluster.value_counts()) == [4, 4, 4]
    assert chance.equals(exported(cli, "--per-cluster", 4))
    typical = whole.sort_values("distance").groupby("cluster").head(4)
    assert list(exported(cli, "--per-cluster", 4, "--pick", "typical").id - 100) == sorted(
        typical.row
    )
    rows = whole[whole.cluster == 1].sort_values("distance").row.to_numpy()
    spread = [rows[0]]
    for _ in range(4):
        spread.append(rows[cdist(values[rows], values[spread]).min(axis=1).argmax()])
    kept = exported(cli, "--keep", 1, "--per-cluster", 5, "--pick", "spread")
    assert list(kept.id - 100) == sorted(spread)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--fields", "txet", "-o", "o.jsonl"), "There is no field 'txet'"),
        (("--fields", "id,id", "-o", "o.jsonl"), "named twice"),
        (("--drop", 3, "-o", "o.jsonl"), "There is no cluster 3"),
        (("--drop", 1, "-o", "o.h5"), "has its own rows"),
        (("--text", "id", "-o", "o.jsonl"), "no annotation of text named 'id'"),
    ],
)
def test_a_wrong_export_is_refused_before_the_run(cli, arguments, cause):
    write_set(["a b c"] * 9)
    message = cli.error("cluster", "set.parquet", "-k", 3, *arguments)
    assert cause in message and "iteration" not in message
