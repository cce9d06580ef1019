"""--feature-axis 0 on a table gives what the table saved the other way round gives."""

import h5py
import numpy as np
import pandas as pd
import pytest


def counts(genes):
    values = np.random.default_rng(0).poisson(2 + 9 * (np.arange(12) % 2), (len(genes), 12))
    return pd.DataFrame(values, pd.Index(genes, name="gene"), [f"cell{i}" for i in range(12)])


def save_as_csv(frame):
    frame.to_csv("t.csv")
    return "t.csv"


def save_with_row_numbers(frame):
    frame.reset_index().to_csv("t.tsv", sep="\t")
    return "t.tsv"


def save_with_pandas(frame):
    frame.to_hdf("t.h5", key="counts")
    return "t.h5"


def save_as_records(frame):
    records = frame.to_records(index_dtypes="S8")
    with h5py.File("t.h5", "w") as file:
        file["counts"] = np.asarray(records)
    return "t.h5"


@pytest.mark.parametrize(
    "save", [save_as_csv, save_with_row_numbers, save_with_pandas, save_as_records]
)
def test_a_count_table_is_turned(cli, save):
    frame = counts(["CD3E", "MS4A1", "NKG7", "LYZ", "PPBP"])
    seen = cli.preview(save(frame), "--feature-axis", 0)
    assert np.array_equal(seen.values, frame.values.T)
    assert seen["column_names"] == list(frame.index)
    assert seen.row_names == list(frame.columns)


def test_a_first_column_of_numbers_becomes_the_names(cli):
    frame = counts([7157, 931, 100287102, 4069])
    frame.insert(0, "symbol", list("abcd"))
    seen = cli.preview(save_as_csv(frame), "--feature-axis", 0)
    assert np.array_equal(seen.values, frame.values[:, 1:].T.astype(float))
    assert seen["column_names"] == ["7157", "931", "100287102", "4069"]
    assert "no place for 'symbol'" in " ".join(seen["warnings"])


def test_wavelengths_become_an_axis(cli):
    frame = counts(400 + 2.5 * np.arange(20)) + 0.1
    file = save_as_csv(frame)
    seen = cli.preview(file, "--feature-axis", 0)
    assert np.array_equal(seen.values, frame.values.T)
    assert seen["axes"][seen["feature_axis"]]["values"] == list(frame.index)
    assert cli.cluster(file, "--feature-axis", 0, "--range", "400:410")["columns"] == 5


def test_a_run_on_a_turned_table_is_that_on_its_transpose(cli):
    frame = counts(["CD3E", "MS4A1", "NKG7"])
    frame.T.rename_axis("name").to_csv("plain.csv")
    cli.cluster("plain.csv", "-o", "plain.h5", k=2)
    cli.cluster(save_as_csv(frame), "--feature-axis", 0, "-o", "turned.h5", k=2)
    for name in "plain", "turned":
        cli.json("export", f"{name}.h5", "-o", f"{name}-table.csv")
    assert pd.read_csv("turned-table.csv").equals(pd.read_csv("plain-table.csv"))
    cli.json("assign", "t.csv", "--model", "turned.h5", "-o", "labels.npy")
    assert list(np.load("labels.npy")) == list(pd.read_csv("plain-table.csv").cluster)


def test_a_table_has_two_axes(cli):
    file = save_as_csv(counts(["a", "b", "c"]))
    assert cli.preview(file, "--feature-axis", 1).values.shape == (3, 12)
    assert "Choose 0 to turn it" in cli.error("preview", file, "--feature-axis", 2)
