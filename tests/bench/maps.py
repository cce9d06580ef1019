"""Holds knn against FAISS's flat index, and map against umap-learn. See docs/neighbours.md.

A set is ROWS.npy, with its rows' types in ROWS.types.npy if that exists. Without any, the digits run
and, with LLOYDSCOPE_TEST_DATA, so do its cells.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from process import run_measured
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors
from workloads import Array

PROGRAM = Path(__file__).parents[2] / "build/release/bin/lloydscope-cli"
NEIGHBOURS = 15
JUDGED_ROWS = 5000

# A name, the rows, and their types or None.
Set = tuple[str, Array, Array]


def cells(file: Path, column: str) -> Set:
    import scanpy

    data = scanpy.read_h5ad(file)
    scanpy.pp.normalize_total(data)
    scanpy.pp.log1p(data)
    scanpy.pp.highly_variable_genes(data, n_top_genes=2000, subset=True)
    scanpy.pp.scale(data, max_value=10)
    scanpy.pp.pca(data, 50)
    return file.stem, data.obsm["X_pca"], data.obs[column].cat.codes.to_numpy()


def stored_set(file: Path) -> Set:
    types = file.with_suffix(".types.npy")
    return file.stem, np.load(file), np.load(types) if types.exists() else None


def usual_sets() -> Iterator[Set]:
    yield "digits", *load_digits(return_X_y=True)
    if data := os.environ.get("LLOYDSCOPE_TEST_DATA"):
        yield cells(Path(data) / "cells/pbmc.h5ad", "cell_type")
        yield cells(Path(data) / "cells/pbmc_stimulated.h5ad", "condition")


def ours(command: str, rows: Array, output: Path, *flags: object) -> tuple[float, float]:
    """The seconds of the computation, and of the whole command."""
    source = output.with_name("rows.npy")
    np.save(source, rows)
    words = [
        PROGRAM,
        command,
        source,
        "--prepare",
        "none",
        "-o",
        output,
        "--force",
        "--json",
        *flags,
    ]
    done = run_measured([str(word) for word in words])
    return json.loads(done.output)["seconds"]["compute"], done.seconds


def nearest(rows: Array, judged: Array) -> Array:
    search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(rows)
    lists = search.kneighbors(rows[judged], return_distance=False)
    return np.array([own[own != row][:NEIGHBOURS] for row, own in zip(judged, lists, strict=True)])


class Judge:
    """Scores a map by the share of each row's neighbours that it keeps, and by the share of rows
    whose neighbours on it vote for the right type."""

    def __init__(self, rows: Array, types: Array) -> None:
        self.judged = np.random.default_rng(0).permutation(len(rows))[:JUDGED_ROWS]
        self.truth = nearest(rows, self.judged)
        self.types = types

    def scores(self, points: Array) -> tuple[float, float]:
        lists = nearest(points, self.judged)
        kept = (lists[:, :, None] == self.truth[:, None, :]).any(2).mean()
        if self.types is None:
            return kept, np.nan
        votes = [np.bincount(own).argmax() for own in self.types[lists]]
        return kept, (votes == self.types[self.judged]).mean()


def compare_maps(sets: list[Set], folder: Path, seeds: int) -> None:
    import umap

    # This has Numba compile both of its ways to a graph.
    for count in 500, 5000:
        umap.UMAP().fit(np.random.default_rng(0).random((count, 8), np.float32))
    print("| Set | N x D | Kept | Typed | Seconds | umap-learn: kept | Typed | Seconds |")
    print("|---|---|---|---|---|---|---|---|")
    for name, rows, types in sets:
        judge = Judge(rows, types)
        figures = []
        for seed in range(seeds):
            seconds = ours("map", rows, folder / "map.npy", "--seed", seed)[1]
            start = time.perf_counter()
            # With a seed it would use one thread.
            theirs = umap.UMAP().fit_transform(rows)
            their_seconds = time.perf_counter() - start
            points = np.load(folder / "map.npy")
            figures.append((*judge.scores(points), seconds, *judge.scores(theirs), their_seconds))
        means = " | ".join(f"{mean:.3f}" for mean in np.mean(figures, 0))
        print(f"| {name} | {len(rows):,} x {rows.shape[1]} | {means} |", flush=True)


def compare_searches(sets: list[Set], folder: Path) -> None:
    import faiss
    import h5py

    print("| Set | N x D | Seconds | FAISS: seconds | Rows with a wrong neighbour |")
    print("|---|---|---|---|---|")
    for name, rows, _ in sets:
        seconds = ours("knn", rows, folder / "knn.h5", "-n", 16)[0]
        start = time.perf_counter()
        index = faiss.IndexFlatL2(rows.shape[1])
        index.add(rows)
        theirs = index.search(rows, 17)[1]
        their_seconds = time.perf_counter() - start
        with h5py.File(folder / "knn.h5") as file:
            exact, farthest = file["indices"][...], file["distances"][:, -1]
        # A row that ties with the farthest neighbour is as good as that.
        strangers = np.argwhere((theirs[:, :, None] != exact[:, None, :]).all(2))
        queries, found = strangers[:, 0], theirs[*strangers.T]
        distances = np.linalg.norm(rows[queries].astype(float) - rows[found], axis=1)
        wrong = len(set(queries[distances > farthest[queries] * (1 + 1e-12)]))
        shape = f"{len(rows):,} x {rows.shape[1]}"
        print(f"| {name} | {shape} | {seconds:.2f} | {their_seconds:.2f} | {wrong} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["knn", "map"])
    parser.add_argument("sets", type=Path, nargs="*", help="in place of the digits and the cells")
    parser.add_argument("--seeds", type=int, default=3, help="how many maps to average")
    options = parser.parse_args()
    found = map(stored_set, options.sets) if options.sets else usual_sets()
    sets = [(name, np.ascontiguousarray(rows, np.float32), types) for name, rows, types in found]
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "map":
            compare_maps(sets, Path(folder), options.seeds)
        else:
            compare_searches(sets, Path(folder))


if __name__ == "__main__":
    main()
