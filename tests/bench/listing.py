"""Times `lloydscope-cli list` on files of 100,000 objects, beside h5py's visititems."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np

PROGRAM = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"


def write(path: Path, objects: int, group_size: int | None) -> None:
    """Small matrices: all in the root, or in groups that make `group_size` objects each."""
    values = np.ones((4, 3), np.float32)
    with h5py.File(path, "w") as file:
        group = file
        for index in range(objects):
            if group_size and index % group_size == 0:
                group = file.create_group(f"group{index:06}")
            else:
                group[f"data{index:06}"] = values


def list_with_lloydscope(path: Path) -> None:
    subprocess.run([PROGRAM, "list", path], check=True, stdout=subprocess.DEVNULL)


def list_with_h5py(path: Path) -> None:
    lines = []

    def describe(name: str, item: object) -> None:
        lines.append((name, item.shape, item.dtype) if isinstance(item, h5py.Dataset) else (name,))

    with h5py.File(path) as file:
        file.visititems(describe)


def best_seconds(work: Callable[[], None], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Objects | Lloydscope | h5py |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "many.h5"
        for title, group_size in [("in one group", None), ("in groups of 100", 100)]:
            write(path, options.objects, group_size)
            ours = best_seconds(partial(list_with_lloydscope, path), options.repeats)
            theirs = best_seconds(partial(list_with_h5py, path), options.repeats)
            print(f"| {options.objects:,} {title} | {ours:.2f} s | {theirs:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
