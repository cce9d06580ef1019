"""A matrix with its names and annotations, as files, pandas and AnnData have it."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrays import NUMPY, Array, is_a, is_sparse, is_vector, library_of, require_rows
from ._calls import Progress, settings, warn, watched

Path = str | os.PathLike[str]
NUMBER_OBJECTS = "boolean", "decimal", "floating", "integer", "mixed-integer-float"
MISSING_CODE = np.iinfo(np.int64).min


@dataclass
class Table:
    """Rows of numbers, dense or sparse, and what is known about them."""

    values: Any
    column_names: Sequence[str] = ()
    row_names: Sequence[str] = ()
    annotations: Mapping[str, Any] = field(default_factory=dict)
    """Each has one number or text for each row. A gap is NaN or None."""
    subject: str = "matrix"
    """Decides the suggested recipe: "matrix", "table", "cells" or "spectra"."""
    files: Sequence[str] = ()
    """Those that it was read from. No output replaces them, or has more readers."""

    def __repr__(self) -> str:
        shape = " x ".join(map(str, np.shape(self.values)))
        return f"<Table of {shape} values, with the annotations {list(self.annotations)}>"


def table_of(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if is_a(data, "anndata", "AnnData"):
        return table_of_cells(data, None)
    if not is_a(data, "pandas", "DataFrame"):
        return Table(data)
    pandas = sys.modules["pandas"]
    types = pandas.api.types
    is_number = np.array(
        [
            types.infer_dtype(column) in NUMBER_OBJECTS
            if column.dtype == object
            else types.is_numeric_dtype(column)
            for _, column in data.items()
        ],
        bool,
    )
    if not is_number.any():
        return Table(data.to_numpy(), [str(name) for name in data.columns], subject="table")
    numbers = data if is_number.all() else data.iloc[:, is_number]
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "fiuc" for dtype in numbers.dtypes)
    real = (
        np.float32
        if {str(dtype).lower() for dtype in numbers.dtypes} == {"float32"}
        else np.float64
    )
    return Table(
        numbers.to_numpy() if is_plain else numbers.to_numpy(real, na_value=np.nan),
        [str(name) for name in numbers.columns],
        () if data.index.equals(pandas.RangeIndex(len(data))) else data.index,
        {str(data.columns[place]): data.iloc[:, place] for place in np.flatnonzero(~is_number)},
        "table",
    )


def check_other_columns(frame: Any) -> None:
    """Numbers in a text or a list would become an annotation, where no one looks for them."""
    pandas = sys.modules["pandas"]
    for name, column in frame.iloc[:1000].items():
        if column.dtype.kind not in "OU" or hasattr(column, "cat"):
            continue
        values = column.dropna().tolist()
        if any(map(is_vector, values)):
            raise ValueError(
                f"The column {name!r} holds vectors. Give that column alone, or leave it out."
            )
        texts = pandas.Series([value for value in values if isinstance(value, str)], dtype=object)
        words = pandas.to_numeric(texts, errors="coerce").isna().sum()
        if len(texts) and 2 * words < len(values):
            message = (
                f"The column {name!r} has numbers, but is text and so not clustered. Convert it"
                " with pandas.to_numeric(), or to a category if it is an annotation."
            )
            warn([message])


def table_of_cells(cells: Any, layer: str | None) -> Table:
    if layer is not None and layer not in cells.layers:
        names = [name for name in cells.layers if name is not None]
        raise ValueError(f"The AnnData object has no layer {layer!r}. Its layers are {names}.")
    values = cells.X if layer is None else cells.layers[layer]
    if values is None or cells.isbacked:
        raise ValueError(
            "The AnnData object must have its values in memory. Call its to_memory(), or give the"
            " file's path to cluster()."
        )
    annotations = {str(name): column for name, column in cells.obs.items()}
    return Table(values, list(cells.var_names), cells.obs_names, annotations, "cells")


def coded(column: Any) -> tuple[Array, list[str]]:
    """For each row the place of its text, or -1 for a gap."""
    if "pandas" in sys.modules:
        series = sys.modules["pandas"].Series(column)
        # A list or a dictionary has no hash.
        texts = series.map(str, na_action="ignore") if series.dtype == object else series
        codes, values = texts.factorize()
    else:
        codes, values = np.arange(len(column)), column
    places: dict[str, int] = {}
    is_gap = (value is None or (isinstance(value, float) and np.isnan(value)) for value in values)
    numbers = [
        -1 if gap else places.setdefault(str(value), len(places))
        for value, gap in zip(values, is_gap, strict=True)
    ]
    return np.array([*numbers, -1], np.int64)[codes], list(places)


def add_annotation(source: _core.Source, name: str, column: Any) -> None:
    values = column if hasattr(column, "cat") else np.asarray(column)
    if values.ndim != 1:
        raise ValueError(f"'{name}' must have one value for each row.")
    if values.dtype.kind == "f":
        source.add_numbers(name, np.ascontiguousarray(values, np.float64))
    elif values.dtype.kind in "iu" and np.can_cast(values.dtype, np.int64):
        source.add_integers(name, np.ascontiguousarray(values, np.int64))
    else:
        source.add_texts(name, *coded(values), False)


def source_of(table: Table) -> _core.Source:
    if is_sparse(table.values):
        require_rows(table.values.shape)
        rows = table.values.tocsr()
        rows.check_format(full_check=True)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        # The core takes no empty array, and reads nothing beyond the last offset.
        values = NUMPY.tidy(rows.data if rows.nnz else np.zeros(1, rows.dtype))
        source = _core.Source.of_sparse(
            values.reshape(-1, 1),
            np.ascontiguousarray(rows.indices, np.int32),
            np.ascontiguousarray(rows.indptr, np.int64),
            rows.shape[1],
        )
    else:
        library = library_of(table.values)
        values = library.tidy(table.values)
        require_rows(values.shape)
        source = _core.Source.of_array(library.lend(values))
    if table.subject.upper() not in _core.Subject.__members__:
        raise ValueError(f"A table's subject cannot be {table.subject!r}.")
    source.describe(
        _core.Subject[table.subject.upper()], [str(name) for name in table.column_names]
    )
    if len(table.row_names):
        source.add_texts(free_name("name", table.annotations), *coded(list(table.row_names)), True)
    for file in table.files:
        source.add_origin(file)
    for name, column in table.annotations.items():
        add_annotation(source, name, column)
    return source


def free_name(name: str, taken: Any) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def source_of_files(
    path: Path | Sequence[Path], dataset: str | Sequence[str] = (), **reading: object
) -> _core.Source:
    files = (
        [os.fspath(path)]
        if isinstance(path, str | os.PathLike)
        else [os.fspath(one) for one in path]
    )
    if not files:
        raise ValueError("Name at least one file.")
    for file in files:
        os.stat(file)
    datasets = [dataset] if isinstance(dataset, str) else list(dataset)
    return _core.Source.of_files(files, datasets, settings(reading))


def annotation_from(values: Array, categories: list[str] | None) -> Array:
    if values.dtype.kind == "f":
        return values
    is_gap = values == MISSING_CODE
    if categories is not None:
        return np.array([*categories, None], object)[np.where(is_gap, -1, values)]
    return np.where(is_gap, np.array(None), values.astype(object)) if is_gap.any() else values


def read(
    path: Path | Sequence[Path],
    dataset: str | Sequence[str] = (),
    *,
    progress: Progress = False,
    **reading: object,
) -> Table:
    """Reads the obvious matrix of any file that Lloydscope opens, or the `dataset`.

    `reading` takes the read options of the command line, such as `feature_axis=0`. A sparse matrix
    becomes one of SciPy.
    """
    with watched(progress) as callback:
        parts = source_of_files(path, dataset, **reading).read(callback)
    warn(parts["notes"])
    values = parts["values"]
    if "sparse" in parts:
        from scipy.sparse import csr_array

        values = csr_array((values.ravel(), *parts["sparse"]), parts["shape"])
    columns = [(name, annotation_from(*column)) for name, column in parts["annotations"]]
    row_names: Any = () if parts["row_names"] is None else columns.pop(parts["row_names"])[1]
    annotations: dict[str, Array] = {}
    for name, column in columns:
        annotations[free_name(name, annotations)] = column
    return Table(
        values,
        parts["column_names"],
        row_names,
        annotations,
        parts["subject"].name.lower(),
        parts["files"],
    )
