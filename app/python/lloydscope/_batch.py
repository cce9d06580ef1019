"""Many problems in one call."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import library_of, on_host, require_rows
from ._calls import Progress, RunOptions, settings, watched


@dataclass(frozen=True)
class BatchResult:
    """Each member has one entry for each problem."""

    labels: Any
    """B x N, or a list if the problems were one. With `lengths`, one for each row."""
    centroids: Any
    inertia: Any
    iterations: Any


def cluster_batch(
    problems: Any,
    k: int,
    *,
    lengths: Sequence[int] | None = None,
    init: Any = "auto",
    progress: Progress = False,
    **options: Unpack[RunOptions],
) -> BatchResult:
    """Gives each of B problems the bits that cluster() would.

    `problems` is a B x N x D array, or a list of arrays with D columns, which is copied, or the
    rows of all problems with their `lengths`. `init` is a seeding's name, or B x K x D centroids.
    """
    is_list = isinstance(problems, list | tuple) and lengths is None
    if is_list and not problems:
        raise ValueError("The batch has no problems.")
    library = library_of(problems[0] if is_list else problems)
    if is_list:
        problems = [library.tidy(problem) for problem in problems]
        for problem in problems:
            require_rows(problem.shape)
        if len({(problem.shape[1], problem.dtype) for problem in problems}) > 1:
            raise ValueError("All problems must have the same columns and element type.")
        lengths = [problem.shape[0] for problem in problems]
        problems = library_of(problems[0]).join(problems)
    rows = library_of(problems).tidy(problems)
    if lengths is not None:
        require_rows(rows.shape)
        starts = np.cumsum([0, *map(operator.index, lengths)])
    elif rows.ndim == 3:
        starts = np.arange(rows.shape[0] + 1) * rows.shape[1]
    else:
        raise ValueError(f"Expected B x N x D values, but their shape is {tuple(rows.shape)}.")

    seeds = None
    if not isinstance(init, str):
        if tuple(np.shape(init)) != (wanted := (len(starts) - 1, k, rows.shape[-1])):
            raise ValueError(
                f"The given centroids have the shape {tuple(np.shape(init))}, and not {wanted}."
            )
        point_type = "float64" if "float64" in str(rows.dtype) else "float32"
        if type(init) is type(rows) and str(init.dtype).endswith(point_type):
            seeds = library.lend(library.tidy(init))
        else:
            seeds = on_host(init).astype(point_type)
    chosen = settings({"k": str(k), "init": init if seeds is None else "given", **options})
    with watched(progress) as callback:
        results = _core.cluster_batch(library.lend(rows), starts, seeds, chosen, callback)
    labels, centroids, inertia, iterations = map(library.give, results)
    if is_list:
        labels = [labels[start:end] for start, end in pairwise(starts)]
    elif lengths is None:
        labels = labels.reshape(tuple(rows.shape[:2]))
    return BatchResult(labels, centroids, inertia, iterations)
