"""Times reading Parquet beside pyarrow, and measures what texts add to the memory of a run."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

PROGRAM = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
AS_IT_IS = ("--prepare", "none", "--columns", ":")
RUN = ("-k", "2", "--max-iterations", "1", "--init", "first", "--engine", "cpu", "--json")
REPEATS = 3


def embeddings(rows: int, columns: int) -> pa.Table:
    values = np.random.default_rng(0).standard_normal(rows * columns, np.float32)
    text = "is about as long as a sentence or two of a real document would be, give or take. " * 2
    return pa.table(
        {
            "id": np.arange(rows),
            "text": pa.chunked_array(
                [f"Text {row} {text}" for row in range(first, min(rows, first + 100_000))]
                for first in range(0, rows, 100_000)
            ),
            "embedding": pa.FixedSizeListArray.from_arrays(values, columns),
        }
    )


def cluster(source: Path, *more: str) -> tuple[float, float]:
    """The seconds of reading, and the peak memory in bytes."""
    command = [str(PROGRAM), "cluster", str(source), *RUN, *more]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        report = json.load(process.stdout)
        return report["seconds"]["read"], os.wait4(process.pid, 0)[2].ru_maxrss * 1024.0


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def as_matrix(table: pa.Table) -> object:
    if table.num_columns > 1:
        return np.column_stack([column.to_numpy() for column in table.columns])
    return np.concatenate([chunk.values.to_numpy() for chunk in table.column(0).chunks])


def race(name: str, source: Path, columns: list[str] | None) -> None:
    bare, suggested = (
        statistics.median(cluster(source, *recipe)[0] for _ in range(REPEATS))
        for recipe in (AS_IT_IS, ())
    )
    table = median_seconds(lambda: pq.read_table(source, columns=columns))
    matrix = median_seconds(lambda: as_matrix(pq.read_table(source, columns=columns)))
    print(
        f"{name}: {bare:.2f} s, or {suggested:.2f} s with the suggestion;"
        f" pyarrow {table:.2f} s, or {matrix:.2f} s to a matrix",
        flush=True,
    )


def write_large(folder: Path) -> None:
    table = embeddings(10_000_000, 32)
    pq.write_table(table, folder / "large.parquet")
    np.save(folder / "large.npy", table["embedding"].chunk(0).values.to_numpy().reshape(-1, 32))


def main(folder: Path) -> None:
    # A child's peak starts at its parent's size, so another process writes these.
    subprocess.run([sys.executable, __file__, folder], check=True)
    for name in "large.npy", "large.parquet":
        peak = cluster(folder / name, "-o", str(folder / "run.h5"))[1]
        print(f"10M x 32 to a run file, {name}: {peak / 1e9:.2f} GB", flush=True)
    race("10M x 32", folder / "large.parquet", ["embedding"])

    table = embeddings(500_000, 384)
    pq.write_table(table, folder / "one.parquet")
    race("500,000 x 384, one row group", folder / "one.parquet", ["embedding"])
    pq.write_table(table, folder / "many.parquet", row_group_size=10_000)
    race("500,000 x 384, 50 row groups", folder / "many.parquet", ["embedding"])
    (folder / "shards").mkdir()
    for shard in range(10):
        pq.write_table(table.slice(shard * 50_000, 50_000), folder / f"shards/{shard}.parquet")
    race("500,000 x 384, 10 shards", folder / "shards", ["embedding"])
    values = np.random.default_rng(0).standard_normal((64, 2_000_000), np.float32)
    plain = pa.table({f"c{index}": column for index, column in enumerate(values)})
    pq.write_table(plain, folder / "plain.parquet")
    race("2M x 64 plain columns", folder / "plain.parquet", None)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_large(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
