"""Parquet and Arrow files, as pyarrow and pandas write them, alone and as folders of shards."""

import base64
import datetime
import decimal
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal
from pyarrow import feather

ROWS, WIDTH = 300, 12
VALUES = np.random.default_rng(0).normal(size=(ROWS, WIDTH)).astype(np.float32)
TEXTS = [f"text number {row}, with Ünïcödé" for row in range(ROWS)]


def fixed(values):
    return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])


def table_of(vectors=None):
    vectors = fixed(VALUES) if vectors is None else vectors
    return pa.table({"id": np.arange(ROWS) * 7, "text": TEXTS, "embedding": vectors})


def write_stream(table, name, **options):
    with pa.ipc.new_stream(name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as stream:
        stream.write_table(table, 64)


SMALL_PAGES = {"data_page_size": 256, "write_batch_size": 7}
WRITERS = {
    "a.parquet": pq.write_table,
    "groups.parquet": lambda t, n: pq.write_table(t, n, row_group_size=70, compression="zstd"),
    "pages.parquet": lambda t, n: pq.write_table(t, n, use_dictionary=False, **SMALL_PAGES),
    "v2.parquet": lambda t, n: pq.write_table(t, n, data_page_version="2.0", **SMALL_PAGES),
    "old.pq": lambda t, n: pq.write_table(t, n, use_compliant_nested_type=False, compression=None),
    "a.feather": lambda t, n: feather.write_feather(t, n, chunksize=64),
    "plain.arrow": lambda t, n: feather.write_feather(t, n, compression="uncompressed"),
    "stream.arrow": write_stream,
    "packed.arrows": lambda t, n: write_stream(t, n, compression="zstd"),
}
LISTS = {
    "fixed": fixed(VALUES),
    "list": pa.array(list(VALUES)),
    "large": pa.array(list(VALUES), pa.large_list(pa.float32())),
    "double": pa.array(list(VALUES.astype(float))),
    "nested": pa.array([[row] for row in VALUES.tolist()]),
    "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(VALUES.reshape(ROWS, 3, 4)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_kind_of_file_gives_its_vectors_and_texts(cli, name):
    WRITERS[name](table_of(), name)
    preview = cli.preview(name)
    assert_array_equal(preview.values.astype(np.float32), VALUES)
    assert preview.annotations["text"] == TEXTS
    assert preview.row_names == list(range(0, 7 * ROWS, 7))


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
@pytest.mark.parametrize("kind", LISTS)
def test_each_kind_of_list_is_a_matrix(cli, name, kind):
    WRITERS[name](table_of(LISTS[kind]), name)
    assert_array_equal(cli.preview(name).values.astype(np.float32), VALUES)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.int8, np.uint8, np.int16, np.uint32])
def test_the_result_is_that_of_a_npy_file(cli, kind):
    values = (np.abs(VALUES) * 20).astype(kind)
    np.save("a.npy", values)
    pq.write_table(table_of(fixed(values)), "a.parquet")
    assert cli.cluster("a.parquet", k=4)["inertia"] == cli.cluster("a.npy", k=4)["inertia"]


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_plain_columns_are_a_table_and_the_index_names_its_rows(cli, name):
    frame = pd.DataFrame(np.tile(VALUES, 3)).add_prefix("c")
    frame["c1"] = pd.array([None, *range(1, ROWS)], "Int32")
    frame["kind"] = pd.Categorical(["a", "b", None] * (ROWS // 3))
    frame.index = pd.Index([f"r{row}" for row in range(ROWS)], name="cell")
    WRITERS[name](pa.Table.from_pandas(frame), name)
    preview = cli.preview(name)
    expected = frame.drop(columns="kind").astype(np.float32)
    assert_array_equal(preview.values.astype(np.float32), expected)
    assert preview.row_names == list(frame.index)
    assert preview.annotations["kind"][:3] == ["a", "b", None]


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_other_types_are_annotations(cli, name):
    key = uuid.UUID("12345678-9abc-def0-1234-56789abcdef0")
    columns = {
        "flag": ([True, None], ["true", None]),
        "day": ([datetime.date(2020, 2, 3), None], ["2020-02-03", None]),
        "price": ([decimal.Decimal("1.25"), None], [1.25, None]),
        "huge": (pa.array([2**64 - 1, 3], pa.uint64()), [str(2**64 - 1), "3"]),
        "tags": ([["a", 'b"'], []], ['["a","b\\""]', "[]"]),
        "key": (pa.array([key.bytes, None], pa.uuid()), [str(key), None]),
        "viewed": (pa.array(["", None], pa.string_view()), ["", None]),
        "raw": ([b"\x00\xff", b"ok"], [None, "ok"]),
    }
    columns["raw"][1][0] = "data:application/octet-stream;base64,"
    columns["raw"][1][0] += base64.b64encode(b"\x00\xff").decode()
    table = {column: stored for column, (stored, _) in columns.items()}
    table |= {"meta": [{"year": 1999}, None], "v": list(VALUES[:2])}
    WRITERS[name](pa.table(table), name)
    expected = {column: shown for column, (_, shown) in columns.items()}
    assert cli.preview(name).annotations == expected | {"meta.year": [1999, None]}


def test_tokens_and_masks_yield_to_the_embedding(cli):
    table = table_of().append_column("mask", fixed(np.ones((ROWS, 40), np.int64)))
    table = table.append_column("tokens", pa.array([[1] * (row % 9) for row in range(ROWS)]))
    pq.write_table(table, "a.parquet")
    preview = cli.preview("a.parquet")
    assert preview["dataset"] == "/embedding"
    assert preview.annotations["tokens"][2] == "[1,1]"


@pytest.mark.parametrize("name", ["pages.parquet", "groups.parquet", "a.feather"])
def test_null_vectors_and_values_are_gaps(cli, name):
    rows = VALUES.tolist()
    rows[0], rows[100], rows[299] = None, [], None
    rows[7][3] = None
    WRITERS[name](table_of(pa.array(rows)), name)
    expected = VALUES.copy()
    expected[[0, 100, 299]] = expected[7, 3] = np.nan
    assert_array_equal(cli.preview(name).values.astype(np.float32), expected)
    assert cli.cluster(name)["rows_left_out"] == 4


@pytest.mark.parametrize("name", ["pages.parquet", "a.feather"])
def test_a_ragged_vector_is_named_even_if_another_makes_up_for_it(cli, name):
    rows = VALUES.tolist()
    rows[250].append(rows[120].pop())
    WRITERS[name](table_of(pa.array(rows)), name)
    message = cli.error("cluster", name, "-k", 2)
    assert "the vector in row 120 has 11 values, and the first ones have 12" in message


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("name", ["a.parquet", "v2.parquet", "stream.arrow"])
def test_rows_are_found_anywhere_in_a_large_file(cli, name, has_gaps):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(40_000, 24)).astype(np.float32)
    gaps = has_gaps & (rng.random(len(values)) < 0.01)
    vectors = pa.ListArray.from_arrays(
        np.concatenate([[0], np.cumsum(~gaps * 24)]), values[~gaps].ravel(), mask=pa.array(gaps)
    )
    texts = [None if row % 11 == 0 else f"the text of {row}" for row in range(len(values))]
    kinds = pa.array(np.arange(len(values)) % 5).cast(pa.string()).dictionary_encode()
    WRITERS[name](pa.table({"text": texts, "kind": kinds, "v": vectors}), name)
    chosen = ("--per-cluster", 6, "--fields", "row,text,kind,v")
    assert cli.cluster(name, *chosen, "-o", "o.parquet", k=3)["rows_left_out"] == gaps.sum()
    records = pq.read_table("o.parquet").to_pylist()
    assert len(records) == 18
    for record in records:
        row = record["row"]
        assert (record["text"], record["kind"]) == (texts[row], str(row % 5))
        assert record["v"] == values[row].tolist()


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "stream.arrow"])
def test_a_file_that_is_cut_short_is_called_damaged(cli, name):
    WRITERS[name](table_of(), name)
    Path(name).write_bytes(Path(name).read_bytes()[:-3001])
    assert "damaged" in cli.error("cluster", name, "-k", 2)


def test_a_damaged_page_is_named(cli):
    pq.write_table(table_of(), "a.parquet", row_group_size=100, write_page_checksum=True)
    chunk = pq.read_metadata("a.parquet").row_group(2).column(2)
    data = bytearray(Path("a.parquet").read_bytes())
    data[chunk.data_page_offset + 500] ^= 0xFF
    Path("a.parquet").write_bytes(data)
    message = cli.error("cluster", "a.parquet", "-k", 2)
    assert "'embedding' is damaged between rows 200 and 299" in message


@pytest.mark.parametrize("name", ["pages.parquet", "a.feather", "stream.arrow"])
def test_no_changed_byte_ends_the_program(cli, name):
    WRITERS[name](table_of().slice(0, 20), name)
    sound = Path(name).read_bytes()
    rng = np.random.default_rng(2)
    for _ in range(12):
        data = bytearray(sound)
        for place in rng.integers(8, len(data), 3):
            data[place] = rng.integers(256)
        Path(name).write_bytes(data)
        assert cli.run("preview", name).returncode in (0, 1)


def test_an_empty_table_is_refused(cli):
    pq.write_table(table_of().slice(0, 0), "a.parquet")
    assert "has no rows" in cli.error("cluster", "a.parquet", "-k", 2)


def write_shards():
    Path("set/lang=en").mkdir(parents=True)
    Path("set/_temporary").mkdir()
    for shard in range(12):
        pq.write_table(table_of().slice(25 * shard, 25), f"set/lang=en/part-{shard}.parquet")
    pq.write_table(table_of().slice(0, 0), "set/empty.parquet")
    for other in "_SUCCESS", "README.md", ".part-0.parquet", "_temporary/part-0.parquet":
        Path("set", other).write_text("no shard")


def test_a_folder_is_its_shards_in_the_order_of_their_numbers(cli):
    write_shards()
    preview = cli.preview("set")
    assert_array_equal(preview.values.astype(np.float32), VALUES)
    assert preview.row_names == list(range(0, 7 * ROWS, 7))
    assert preview.annotations["file"][-1] == "part-11.parquet"
    assert "/embedding" in cli.entries("set")
    cli.error("cluster", "set", "-k", 2, "--force", "-o", "set/lang=en/part-3.parquet")
    assert pq.read_table("set/lang=en/part-3.parquet").num_rows == 25


def test_shards_that_disagree_are_named(cli):
    write_shards()
    pq.write_table(table_of(fixed(VALUES[:, :11].copy())), "set/lang=en/part-5.parquet")
    message = cli.error("cluster", "set", "-k", 2)
    assert "part-5.parquet" in message and "lacks 'embedding[11]'" in message
    Path("set/more.jsonl").write_text("{}")
    assert "both JSON Lines and Parquet" in cli.error("cluster", "set", "-k", 2)
