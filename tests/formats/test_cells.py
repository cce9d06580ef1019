"""10x Genomics and loom, which both store genes by cells."""

import h5py
import numpy as np
import pytest
from scipy import sparse

COUNTS = np.array([[1, 0, 2], [0, 0, 0], [3, 4, 0], [0, 5, 6]], "i4")
BARCODES = ["AAAC-1", "AAAG-1", "AACT-1", "AAGG-1"]
GENES = ["CD4", "TBCE", "TBCE"]


def write_10x(group, counts=COUNTS):
    matrix = sparse.csc_matrix(counts.T)
    group.update(data=matrix.data, indices=matrix.indices.astype("i8"), indptr=matrix.indptr)
    group.update(shape=matrix.shape, barcodes=np.array(BARCODES[: len(counts)], "S"))
    return group


def write_v3(counts=COUNTS, types=("Gene Expression",) * 3):
    with h5py.File("v3.h5", "w") as file:
        features = write_10x(file.create_group("matrix"), counts).create_group("features")
        features.update(name=np.array(GENES, "S"), id=np.array(["E1", "E2", "E3"], "S"))
        features["feature_type"] = np.array(types, "S")
    return "v3.h5"


def assert_cells(shown, layout, counts=COUNTS):
    assert (shown["layout"], shown["subject"], shown["warnings"]) == (layout, "cells", [])
    assert (shown.row_names, shown["column_names"]) == (BARCODES[: len(counts)], GENES)
    np.testing.assert_array_equal(shown.values, counts)


@pytest.mark.parametrize("counts", [COUNTS, COUNTS[:3]], ids=["oblong", "square"])
def test_10x_v3_has_cells_as_rows(cli, counts):
    assert_cells(cli.preview(write_v3(counts)), "10x Genomics v3", counts)


def test_10x_tells_when_antibodies_stand_among_genes(cli):
    file = write_v3(types=["Gene Expression", "Gene Expression", "Antibody Capture"])
    (warning,) = cli.preview(file)["warnings"]
    assert "Gene Expression (2 columns) and Antibody Capture (1 column)" in warning
    assert "(--columns '#0:#1')" in warning
    assert cli.cluster(file, "--columns", "#0:#1")["columns"] == 2


def test_10x_v2_has_one_matrix_per_genome(cli):
    def add(genome, counts):
        with h5py.File("v2.h5", "a") as file:
            group = write_10x(file.create_group(genome), counts)
            group.update(gene_names=np.array(GENES, "S"), genes=np.array(["E1", "E2", "E3"], "S"))

    add("hg19", COUNTS)
    assert_cells(cli.preview("v2.h5"), "10x Genomics v2")
    add("mm10", 2 * COUNTS)
    assert "--dataset" in cli.run("preview", "v2.h5").stderr
    assert_cells(cli.preview("v2.h5", "--dataset", "mm10"), "10x Genomics v2", 2 * COUNTS)


def write_loom(version=3, cell_names="CellID", gene_names="Gene"):
    text = "S" if version == 2 else h5py.string_dtype()
    with h5py.File("cells.loom", "w") as file:
        if version == 2:
            file.attrs["LOOM_SPEC_VERSION"] = np.bytes_("2.0.1")
        else:
            file["attrs/LOOM_SPEC_VERSION"] = "3.0.0"
        file.create_dataset("matrix", data=COUNTS.T, chunks=(2, 3), compression="gzip")
        file["layers/spliced"] = 2 * COUNTS.T
        file[f"row_attrs/{gene_names}"] = np.array(GENES, text)
        file["row_attrs/loadings"] = np.ones((3, 20))
        file[f"col_attrs/{cell_names}"] = np.array(BARCODES, text)
        file["col_attrs/Type"] = np.array(["&#947;&#x3b4;", "T&amp;lt;", "B&T;", "&#0;&"], text)
        file["col_attrs/nUMI"] = COUNTS.sum(axis=1)
        file["col_attrs/umap"] = np.arange(8.0).reshape(4, 2)
        file["col_attrs/Embedding"] = np.array([(1, 2)] * 4, [("_X", "f8"), ("_Y", "f8")])
    return "cells.loom"


@pytest.mark.parametrize("style", [(2, "CellID", "Gene"), (3, "obs_names", "var_names")])
def test_loom_has_cells_as_rows(cli, style):
    file = write_loom(*style)
    shown = cli.preview(file)
    assert_cells(shown, "loom")
    assert shown.annotations == {
        style[1]: BARCODES,
        "Type": ["γδ", "T&lt;", "B&T;", "&#0;&"],
        "nUMI": [3, 0, 7, 11],
    }
    assert_cells(cli.preview(file, "--dataset", "layers/spliced"), "loom", 2 * COUNTS)


def test_loom_attributes_with_several_values_are_matrices(cli):
    file = write_loom()
    umap = cli.preview(file, "--dataset", "col_attrs/umap")
    np.testing.assert_array_equal(umap.values, np.arange(8).reshape(4, 2))
    assert (umap.row_names, umap["column_names"]) == (BARCODES, ["umap 1", "umap 2"])
    records = cli.preview(file, "--dataset", "col_attrs/Embedding")
    assert (records.row_names, records["column_names"]) == (BARCODES, ["_X", "_Y"])
    assert cli.preview(file, "--dataset", "row_attrs/loadings").row_names == GENES


@pytest.mark.parametrize(
    ("name", "cells", "genes"),
    [
        ("tenx_v2_scanpy.h5", "hg19_chr21/barcodes", "hg19_chr21/gene_names"),
        ("tenx_v3_scanpy.h5", "matrix/barcodes", "matrix/features/name"),
        ("scopeloomr_example.loom", "col_attrs/CellID", "row_attrs/Gene"),
    ],
)
def test_public_files_open_with_their_names(cli, public, name, cells, genes):
    shown = cli.preview(public / name)
    with h5py.File(public / name) as file:
        assert shown.row_names == list(file[cells].asstr()[: len(shown.values)])
        assert shown["column_names"] == list(file[genes].asstr()[:])
    assert shown["warnings"] == []
