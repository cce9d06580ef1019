"""Clustering, choosing K, neighbours and the map, each as one call.

`data` is an array, a sparse matrix, a data frame, an AnnData object, a Table or a file's path.
`recipe` is a list of steps as in "normalize,log1p,pca:50", "auto" for the suggested ones, or a
dictionary of the command line's parts of a recipe. A file takes "auto" by default.
"""

import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import Array
from ._calls import Machine, Progress, RunOptions, machine_of, settings, warn, watched
from ._result import Result
from ._rows import Recipe, Rows, rows_of
from ._table import read


def cluster(
    data: Any,
    k: int,
    *,
    recipe: Recipe = None,
    weights: Any = None,
    init: Any = "auto",
    progress: Progress = False,
    **options: Unpack[RunOptions],
) -> Result:
    """Runs k-means as the command line does. `init` is a seeding's name, or K centroids."""
    is_named = isinstance(init, str)
    chosen = settings({"k": str(k), "init": init if is_named else "given", **options})
    with watched(progress) as callback:
        rows = rows_of(data, recipe, weights, machine_of(options), callback)
        run = _core.cluster(
            rows.core, chosen, None if is_named else rows.seeds(init, k), -1, callback
        )
    warn(run.warnings)
    return Result(rows, run)


@dataclass(frozen=True)
class Sweep:
    """The scores of each K. One that is not defined is NaN."""

    k: Array
    inertia: Array
    silhouette: Array
    stability: Array
    separation: Array
    calinski_harabasz: Array
    suggested_k: int | None
    fine_k: int | None
    warnings: list[str]


def sweep(
    data: Any,
    ks: Iterable[int],
    *,
    recipe: Recipe = None,
    weights: Any = None,
    init: str = "auto",
    progress: Progress = False,
    **options: Unpack[RunOptions],
) -> Sweep:
    """Clusters with each K, and suggests a coarse and a fine one."""
    ascending = sorted({operator.index(k) for k in ks})
    if not ascending or ascending[0] < 1:
        raise ValueError("A sweep takes values of K from 1 on.")
    with watched(progress) as callback:
        rows = rows_of(data, recipe, weights, machine_of(options), callback)
        found = Sweep(
            **_core.sweep(rows.core, ascending, settings({"init": init, **options}), callback)
        )
    warn(found.warnings)
    return found


def comparable(queries: Rows, rows: Rows) -> _core.Rows:
    """The queries in the rows' element type. A recipe matches columns by their names itself."""
    names = queries.core.column_names(), rows.core.column_names()
    if not rows.is_prepared and all(names) and names[0] != names[1]:
        raise ValueError("The queries' columns must have the rows' names, in the same order.")
    point_type = rows.core.values(0, 1).dtype
    if queries.core.values(0, 1).dtype == point_type:
        return queries.core
    return rows_of(queries.core.values(0, queries.core.shape[0]).astype(point_type)).core


def neighbours(
    data: Any,
    count: int = 15,
    queries: Any = None,
    *,
    recipe: Recipe = None,
    progress: Progress = False,
    **machine: Unpack[Machine],
) -> tuple[Any, Any]:
    """The indices and distances of each row's nearest other rows, or of each query's nearest rows.

    A row that the recipe leaves out has -1 and NaN.
    """
    where = settings(machine)
    with watched(progress) as callback:
        rows = asked = rows_of(data, recipe, None, where, callback)
        if queries is not None:
            model = rows.core.model() if rows.is_prepared else None
            if model is None and isinstance(queries, str | os.PathLike):
                # A path would take a recipe of its own.
                queries = read(queries)
            asked = rows_of(queries, None, None, where, callback, model)
        indices, distances = rows.core.neighbours(
            None if queries is None else comparable(asked, rows),
            operator.index(count),
            where,
            callback,
        )
    indices = indices.astype(np.int64) if rows.kept is None else rows.kept[indices]
    give = asked.library.give
    return give(asked.spread(indices, -1)), give(asked.spread(distances, np.nan))


def make_map(
    data: Any,
    *,
    neighbours: int = 15,
    min_distance: float = 0.1,
    dimensions: int = 2,
    seed: int = 0,
    recipe: Recipe = None,
    progress: Progress = False,
    **machine: Unpack[Machine],
) -> Any:
    """Lays out the rows as UMAP does, with the same bits on any machine."""
    where = settings(machine)
    with watched(progress) as callback:
        rows = rows_of(data, recipe, None, where, callback)
        places, note = rows.core.map(neighbours, min_distance, dimensions, seed, where, callback)
    warn([note] if note else [])
    return rows.library.give(rows.spread(places, np.nan))
