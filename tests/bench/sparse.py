"""Times lloydscope-cli as it prepares a large sparse count matrix. See docs/testing.md."""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from process import run_measured

PROGRAM = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
RECIPES = [
    "normalize,log1p,top:2000,standardize,clip:10,pca:50",
    "normalize,log1p,pca:50",
    "pca:50",
]
CELL_TYPES = 30
BLOCK_VALUES = 2**22


def write_counts(path: Path, options: argparse.Namespace) -> int:
    """Cells of several types and depths, by genes of many levels. Returns the values stored."""
    random = np.random.default_rng(0)
    shape = (options.cells, options.genes)
    levels = random.lognormal(0, 1, options.genes)
    levels = (levels * random.lognormal(0, 0.5, (CELL_TYPES, options.genes))).astype(np.float32)
    types = random.integers(0, CELL_TYPES, options.cells)
    depths = random.lognormal(0, 0.3, options.cells).astype(np.float32)
    for _ in range(5):
        chances = np.minimum(
            1, levels * np.quantile(depths, np.linspace(0.05, 0.95, 10))[:, None, None]
        )
        levels *= options.density / chances.mean()

    lines, length = shape[::-1] if options.csc else shape
    step = max(1, BLOCK_VALUES // length)
    lengths = [np.zeros(1, np.int64)]
    with h5py.File(path, "w") as file:
        group = file.create_group("X")
        group.attrs["encoding-type"] = "csc_matrix" if options.csc else "csr_matrix"
        group.attrs["encoding-version"] = "0.1.0"
        group.attrs["shape"] = shape
        storage = {"maxshape": (None,), "chunks": (2**17,), "compression": options.compression}
        data = group.create_dataset("data", (0,), np.float32, **storage)
        indices = group.create_dataset("indices", (0,), np.int32, **storage)
        for first in range(0, lines, step):
            part = slice(first, first + step)
            if options.csc:
                rates = np.take(levels.T[part], types, axis=1) * depths
            else:
                rates = levels[types[part]] * depths[part, None]
            stored = np.flatnonzero(random.random(rates.shape, np.float32) < rates)
            lengths.append(np.bincount(stored // length, minlength=len(rates)))
            start = len(data)
            data.resize((start + len(stored),))
            indices.resize(data.shape)
            data[start:] = 1 + random.poisson(rates.ravel()[stored])
            indices[start:] = stored % length
        group["indptr"] = np.concatenate(lengths).cumsum()
        return len(data)


def measure(path: Path, recipe: str, options: argparse.Namespace) -> str:
    command = [str(options.program), "cluster", str(path), "--dataset", "/X", "--prepare", recipe]
    command += ["-k", "1", "--engine", "cpu", "--threads", str(options.threads), "--json"]
    done = run_measured(command)
    report = json.loads(done.output)
    variance = report["inertia"] / report["rows"]
    return f"{recipe:<54}{done.seconds:>8.1f}{done.peak_bytes / 1e9:>9.2f}{variance:>14.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--genes", type=int, default=30_000)
    parser.add_argument("--density", type=float, default=0.05)
    parser.add_argument("--csc", action="store_true", help="store by genes instead of by cells")
    parser.add_argument("--compression", choices=["gzip", "lzf"])
    parser.add_argument("--recipe", action="append", help="instead of the three usual ones")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--file", type=Path, help="keep the matrix here, or use the one there")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = options.file or Path(folder) / "counts.h5ad"
        if not path.exists():
            # A child inherits its parent's peak memory, so the parent must stay small.
            with ProcessPoolExecutor(1) as pool:
                stored = pool.submit(write_counts, path, options).result()
            print(f"{options.cells:,} x {options.genes:,}, {stored:,} values stored")
        print(f"{'--prepare':<54}{'seconds':>8}{'peak GB':>9}{'variance kept':>14}")
        for recipe in options.recipe or RECIPES:
            print(measure(path, recipe, options), flush=True)


if __name__ == "__main__":
    main()
