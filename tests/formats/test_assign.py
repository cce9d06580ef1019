from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest


def write(file, **datasets):
    with h5py.File(file, "w") as out:
        for name, values in datasets.items():
            out[name] = values


def labels(file):
    with h5py.File(file) as run:
        return run["labels"][:]


def counts(rows, seed):
    profiles = np.random.default_rng(0).gamma(0.5, 4, (4, 60))
    random = np.random.default_rng(seed)
    return random.poisson(profiles[np.arange(rows) % 4] * random.uniform(1, 5, (rows, 1)))


@pytest.mark.parametrize("steps", ["unit", "normalize,log1p,top:30,standardize,clip:3,pca:5"])
def test_rows_get_their_label_whatever_their_company(cli, steps):
    values = counts(200, 1)
    write("all.h5", X=values)
    cli.cluster("all.h5", "--prepare", steps, "-o", "model.h5", k=6)
    for rows in (slice(None), slice(5, 8), slice(0, 1)):
        write("new.h5", X=values[rows])
        report = cli.json("assign", "new.h5", "--model", "model.h5", "-o", "out.h5")
        assert (report["k"], report["iterations"]) == (6, 1)
        assert np.array_equal(labels("out.h5"), labels("model.h5")[rows])
        cli.json("export", "out.h5", "-o", "out.npy")
        assert np.array_equal(np.load("out.npy"), labels("out.h5"))


def test_new_rows_are_scaled_as_the_old_ones_were(cli):
    random = np.random.default_rng(2)
    old = random.normal([0, 1e3, 5e6], [1, 100, 0.01], (300, 3))
    new = random.normal([1, 900, 5e6], [2, 50, 0.02], (100, 3))
    write("old.h5", X=old)
    write("new.h5", X=new)
    cli.cluster("old.h5", "--prepare", "standardize", "-o", "model.h5", k=5)
    report = cli.json("assign", "new.h5", "--model", "model.h5", "-o", "out.h5")
    with h5py.File("model.h5") as model:
        centroids = model["centroids"][:]
    distances = ((((new - old.mean(0)) / old.std(0))[:, None] - centroids) ** 2).sum(2)
    assert np.array_equal(labels("out.h5"), distances.argmin(1))
    assert report["inertia"] == pytest.approx(distances.min(1).sum(), rel=1e-5)


def test_columns_are_found_by_name(cli):
    table = pd.DataFrame({"a": [0, 0, 9, 9.5], "b": [1, 2, 1, 2.5], "c": [50, 0, 0, 50.5]})
    table.to_csv("old.csv", index=False)
    cli.cluster("old.csv", "--columns", "a,b", "--init", "first", "-o", "model.h5", k=2)
    table[["b", "a"]].to_csv("new.csv", index=False)
    cli.json("assign", "new.csv", "--model", "model.h5", "--where", "a>1", "-o", "out.h5")
    assert list(labels("out.h5")) == [-1, -1, *labels("model.h5")[2:]]
    table[["a", "c"]].rename(columns={"c": "other"}).to_csv("new.csv", index=False)
    assert "'b'" in cli.error("assign", "new.csv", "--model", "model.h5")


def test_the_dataset_and_axis_are_those_of_the_model(cli):
    cube = np.random.default_rng(3).normal(size=(6, 6, 6))
    write("old.h5", cube=cube, larger=np.zeros((100, 6)))
    cli.cluster("old.h5", "--dataset", "cube", "--feature-axis", 0, "-o", "model.h5", k=4)
    done = cli.run("assign", "old.h5", "--model", "model.h5", "-o", "out.h5")
    assert "labelled with the centroids of model.h5" in done.stdout
    assert np.array_equal(labels("out.h5"), labels("model.h5"))


def test_refusals_leave_the_model_alone(cli):
    write("old.h5", X=counts(20, 1))
    write("narrow.h5", X=counts(20, 1)[:, :7])
    cli.cluster("old.h5", "-o", "model.h5", k=2)
    before = Path("model.h5").read_bytes()
    assert "is the model" in cli.error("assign", "old.h5", "--model", "model.h5", "-o", "model.h5")
    assert "7 columns" in cli.error("assign", "narrow.h5", "--model", "model.h5")
    assert "run file" in cli.error("assign", "old.h5", "--model", "old.h5")
    assert "--model" in cli.error("assign", "old.h5", status=2)
    assert Path("model.h5").read_bytes() == before


def test_rows_in_other_units_get_a_warning(cli):
    np.save("old.npy", np.log1p(counts(200, 1)))
    cli.cluster("old.npy", "-o", "model.h5", k=4)
    assign = ["assign", "new.npy", "--model", "model.h5", "--engine", "cpu"]
    np.save("new.npy", np.log1p(counts(50, 2)))
    assert cli.json(*assign)["warnings"] == []
    np.save("new.npy", counts(50, 2))
    assert "same units" in cli.json(*assign)["warnings"][0]


def test_a_model_of_a_whole_file_takes_the_obvious_matrix(cli):
    np.save("old.npy", counts(40, 1))
    cli.cluster("old.npy", "-o", "model.h5", k=4)
    write("new.h5", values=counts(40, 1), a=np.arange(40), b=np.arange(40))
    assert cli.json("assign", "new.h5", "--model", "model.h5")["dataset"] == "/values"


def test_no_input_is_replaced_by_the_output(cli):
    for name in ("old.csv", "new.csv", "seeds.csv"):
        Path(name).write_text("a,b\n1,2\n3,5\n")
    cli.cluster("old.csv", "-o", "model.h5", k=2)
    for *command, target in (
        ("assign", "new.csv", "--model", "model.h5", "old.csv"),
        ("cluster", "new.csv", "--centroids", "seeds.csv", "seeds.csv"),
        ("export", "model.h5", "--source", "new.csv", "old.csv"),
    ):
        assert target in cli.error(*command, "-o", target)
        assert Path(target).read_text() == "a,b\n1,2\n3,5\n"


def test_exported_centroids_start_a_run(cli):
    np.save("data.npy", counts(100, 1))
    first = cli.cluster("data.npy", "-o", "centroids.csv", "--format", "centroids", k=4)
    again = cli.json("cluster", "data.npy", "--centroids", "centroids.csv")
    assert (again["k"], again["iterations"], again["inertia"]) == (4, 2, first["inertia"])


def test_several_files_are_found_where_the_first_has_gone(cli):
    Path("moved").mkdir()
    for name in ("a.npy", "b.npy"):
        np.save(name, counts(10, 1))
    cli.cluster("a.npy", "b.npy", "-o", "run.h5", k=1)
    for name in ("a.npy", "b.npy"):
        Path(name).rename(Path("moved") / name)
    cli.json("export", "run.h5", "--source", "moved/a.npy", "--cluster", 0, "-o", "rows.h5")
    assert cli.preview("rows.h5")["rows"] == 20


def write_spectra(file, values, wavelengths):
    with netCDF4.Dataset(file, "w") as out:
        out.createDimension("sample", len(values))
        out.createDimension("wavelength", len(wavelengths))
        out.createVariable("wavelength", "f4", ("wavelength",))[:] = wavelengths
        out.createVariable("r", "f8", ("sample", "wavelength"))[:] = values


def test_spectra_are_matched_by_their_axis(cli):
    values = np.random.default_rng(4).normal(size=(40, 20))
    axis = np.arange(4000, 4020) / 10
    pd.DataFrame(values, columns=axis).to_csv("old.csv", index=False)
    cli.cluster("old.csv", "--range", "400.2:401.5", "--prepare", "unit", "-o", "model.h5", k=5)
    write_spectra("reversed.nc", values[:, ::-1], axis[::-1])
    write_spectra("cut.nc", values[:, 1:17], axis[1:17])
    pd.DataFrame(values, columns=[f"{each:.3f}" for each in axis]).to_csv("new.csv", index=False)
    for file in "reversed.nc", "cut.nc", "new.csv":
        cli.json("assign", file, "--model", "model.h5", "-o", "out.h5")
        assert np.array_equal(labels("out.h5"), labels("model.h5"))
        cli.json("export", "out.h5", "-o", "part.h5", "--cluster", 0)

    write_spectra("moved.nc", values, axis + 0.03)
    assert "from 400.03 to 401.93" in cli.error("assign", "moved.nc", "--model", "model.h5")
    write_spectra("short.nc", values[:, 5:], axis[5:])
    assert "15 columns" in cli.error("assign", "short.nc", "--model", "model.h5")


def test_a_number_as_a_name_matches_only_itself(cli):
    genes = 100_000_000 + 1000 * np.arange(20)
    pd.DataFrame(np.eye(20), columns=genes).to_hdf("old.h5", key="t")
    pd.DataFrame(np.eye(20), columns=genes + 1).to_hdf("new.h5", key="t")
    cli.cluster("old.h5", "-o", "model.h5")
    assert "lacks 20 columns" in cli.error("assign", "new.h5", "--model", "model.h5")


@pytest.mark.parametrize("missing", ["drop", "error"])
def test_gaps_are_for_the_model_to_decide(cli, missing):
    write("old.h5", X=np.eye(2))
    write("new.h5", X=[[1, np.nan], [2, np.nan]])
    cli.cluster("old.h5", "--missing", missing, "-o", "model.h5")
    assert "cluster its data again" in cli.error("assign", "new.h5", "--model", "model.h5")


def test_a_long_text_file_is_read_with_the_header_of_the_model(cli):
    # The listing only estimates the rows of a file of over 4 MB.
    values = np.random.default_rng(0).normal(size=(60_000, 3))
    for file, rows in (("old.csv", 50), ("new.csv", 60_000)):
        np.savetxt(file, values[:rows], delimiter=",", header="0.5,-0.25,0.75", comments="")
    cli.cluster("old.csv", "--header", "1", "-o", "model.h5", k=3)
    cli.json("assign", "new.csv", "--model", "model.h5", "-o", "out.h5")
    assert len(labels("out.h5")) == 60_000
