"""Several files with equal columns, as one matrix."""

import resource
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal


def write(name, values, **others):
    with h5py.File(name, "w") as file:
        file.update({"data": values, **others})
    return name


def write_cells(name, values, cells, genes, **obs):
    Path(name).parent.mkdir(exist_ok=True)
    frames = {"obs": pd.DataFrame(obs, index=cells), "var": pd.DataFrame(index=genes)}
    anndata.AnnData(values, **frames).write_h5ad(name)
    return name


def test_hundreds_of_files_need_few_descriptors(cli):
    values = np.arange(1200.0).reshape(300, 2, 2)
    files = [write(f"{index}.h5", part) for index, part in enumerate(values)]
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        shown = cli.preview(*files)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert_array_equal(shown.values, values.reshape(600, 2))
    assert shown.annotations == {"file": np.repeat(files, 2).tolist()}


@pytest.mark.parametrize("store", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_cells_join_by_gene_name_and_stay_distinguishable(cli, store):
    values = np.float32([[1, 0, 2], [0, 3, 0], [4, 5, 0], [0, 0, 6]])
    first = scipy.sparse.csr_matrix(values[:2])
    one = write_cells("a/x.h5ad", first, ["p", "q"], list("abc"), kind=["T", "B"], age=[1, 2])
    two = write_cells("b/x.h5ad", store(values[2:, [2, 0, 1]]), ["q", "r"], list("cab"), kind="T")
    shown = cli.preview(one, two)
    assert_array_equal(shown.values, values)
    assert shown.row_names == ["a/x.h5ad:p", "a/x.h5ad:q", "b/x.h5ad:q", "b/x.h5ad:r"]
    assert shown.annotations["kind"] == ["T", "B", "T", "T"]
    assert "age" not in shown.annotations
    assert cli.cluster(one, two)["inertia"] == pytest.approx(4 * values.var(axis=0).sum())


def test_distinct_row_names_are_kept(cli):
    files = [write_cells(f"{name}.h5ad", np.ones((1, 2)), [name], ["a", "b"]) for name in "pq"]
    assert cli.preview(*files).row_names == ["p", "q"]


def test_differing_columns_are_named(cli):
    narrow, wide = write("a.h5", np.ones((4, 2))), write("b.h5", np.ones((4, 3)))
    assert "b.h5 to " in (message := cli.error("preview", narrow, wide))
    assert "3 columns, not 2" in message
    one = write_cells("a.h5ad", np.ones((1, 2)), ["p"], ["a", "b"])
    two = write_cells("b.h5ad", np.ones((1, 2)), ["q"], ["c", "d"])
    assert "share only 0 genes" in cli.error("preview", one, two)
    Path("a.csv").write_text("a,b\n1,2\n")
    Path("b.csv").write_text("a,c\n1,2\n")
    assert "lacks 'b', and also has 'c'" in cli.error("preview", "a.csv", "b.csv")
    red = write("c.h5", np.ones((4, 2)), wavelength=[600, 700])
    blue = write("d.h5", np.ones((4, 2)), wavelength=[400, 500])
    assert "at 400, not at 600" in cli.error("preview", red, blue)


def test_cubes_are_stacked_where_their_grids_agree(cli):
    shapes = [(2, 3, 4), (5, 3, 4), (2, 2, 4)]
    files = [write(f"{index}.h5", np.ones(shape)) for index, shape in enumerate(shapes)]
    assert [axis["length"] for axis in cli.preview(*files[:2])["axes"]] == [7, 3, 4]
    assert [axis["length"] for axis in cli.preview(*files)["axes"]] == [25, 4]
