"""From whatever a caller gives to the rows that an engine takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._arrays import NUMPY, Array, Library, is_a, is_sparse, library_of, on_host, require_rows
from ._calls import ProgressCallback, settings, warn
from ._table import check_other_columns, free_name, source_of, source_of_files, table_of

Recipe = str | Sequence[str] | Mapping[str, str] | None


@dataclass
class Rows:
    """The core's rows, and the way from results about them back to the caller's rows and arrays."""

    core: _core.Rows
    library: Library
    is_prepared: bool
    annotate: Callable[[], _core.Rows] | None = None
    """Gives the same rows with their names and annotations, if only a file would need those."""

    @cached_property
    def kept(self) -> Array | None:
        """The caller's number for each row, unless all are kept."""
        left_out = self.core.left_out() if self.is_prepared else ()
        return np.delete(np.arange(self.core.source_shape[0]), left_out) if len(left_out) else None

    def spread(self, values: Array, gap: float) -> Array:
        """Over the caller's rows, of which those left out get `gap`."""
        if self.kept is None:
            return values
        spread = np.full((self.core.source_shape[0], *values.shape[1:]), gap, values.dtype)
        spread[self.kept] = values
        return spread

    def shifted(self, points: Array) -> Array:
        """From the matrix's units to those of the prepared values."""
        if not self.is_prepared or not (shift := self.core.shift()).any():
            return points
        return np.asarray(points + shift)

    def seeds(self, centroids: object, k: int) -> Array:
        given = on_host(centroids)
        if given.shape != (k, self.core.shape[1]):
            raise ValueError(
                f"The shape of the initial centers {given.shape} does not match K and the"
                f" columns, {(k, self.core.shape[1])}."
            )
        return np.ravel(given - self.core.shift())


def rows_of(
    data: Any,
    recipe: Recipe = None,
    weights: object = None,
    machine: dict[str, str] | None = None,
    progress: ProgressCallback | None = None,
    model: _core.Model | None = None,
) -> Rows:
    """A file takes the suggested recipe by default, and an array none. A `model` replaces both."""
    is_file = isinstance(data, str | os.PathLike)
    parts = settings(recipe if isinstance(recipe, Mapping) else {"prepare": recipe or ""})
    suggests = model is None and (is_file or parts.get("prepare") == "auto")
    if parts.get("prepare") in (("auto",) if suggests else ("auto", "none")):
        del parts["prepare"]
    prepares = is_file or recipe is not None or model is not None

    if isinstance(weights, str) or (is_file and weights is not None):
        raise ValueError("Name a column of weights in the recipe: recipe={'weights': NAME}.")
    if weights is not None and parts.get("weights"):
        raise ValueError("The recipe names weights, and others are given. Choose one of the two.")

    if is_file:
        source, library = source_of_files(data), NUMPY
    else:
        if model is None and is_a(data, "pandas", "DataFrame"):
            check_other_columns(data)
        table = table_of(data)
        library = library_of(table.values)
        if not (prepares and is_sparse(table.values)):
            table = replace(table, values=library.tidy(table.values))
        name = ""
        if weights is not None:
            require_rows(table.values.shape)
            name = parts["weights"] = free_name("weight", {*table.annotations, *table.column_names})
            weights = checked_weights(weights, table.values.shape[0])
            table = replace(table, annotations={**table.annotations, name: weights})
        if not prepares:
            bare = replace(table, row_names=(), annotations={name: weights} if name else {})
            core = _core.Rows.as_they_are(source_of(bare), name)
            return Rows(
                core, library, False, lambda: _core.Rows.as_they_are(source_of(table), name)
            )
        source = source_of(table if model is None else replace(table, row_names=()))
    core = _core.Rows.prepared(source, parts, suggests, model, machine or {}, progress)
    warn(core.warnings)
    return Rows(core, library, True)


def checked_weights(weights: object, rows: int) -> Array:
    values = on_host(np.full(rows, weights) if np.isscalar(weights) else weights)
    if values.shape != (rows,):
        raise ValueError(f"The weights have the shape {values.shape}, and not {(rows,)}.")
    if not values.any():
        raise ValueError("All weights are zero, so there is nothing to cluster.")
    return values.copy()
