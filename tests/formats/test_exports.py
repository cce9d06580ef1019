"""What `cluster -o` and `export` write, as other tools read it."""

import csv
import re
import resource
import runpy
import signal
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile
from conftest import PROGRAM
from scipy import sparse

DOCS = Path(__file__).parents[2] / "docs"


def stored(file, path):
    with h5py.File(file) as opened:
        return opened[path][:]


def lines(file, separator=","):
    with open(file, newline="", encoding="utf-8") as opened:
        return list(csv.reader(opened, delimiter=separator))


def write_matrix(values, file="data.h5"):
    with h5py.File(file, "w") as opened:
        opened["X"] = values


def write_cells(convert=sparse.csr_matrix, rows=60, columns=12):
    counts = np.random.default_rng(1).poisson(1, (rows, columns)).astype("f4")
    data = anndata.AnnData(convert(counts))
    data.obs_names = [f"zelle ä{row}" for row in range(rows)]
    data.var_names = [f"gene{column}" for column in range(columns)]
    data.obs["depth"] = np.arange(rows)
    data.obs["kind"] = pd.Categorical(["T", "B", None] * (rows // 3))
    data.write_h5ad("cells.h5ad")
    return data, counts


def write_cube(grid=(4, 5)):
    cube = np.random.default_rng(1).normal(size=(*grid, 3))
    cube[..., 1, 2, 0] = np.nan
    with h5py.File("cube.nxs", "w") as file:
        group = file.create_group("entry/data")
        file["entry"].attrs["NX_class"] = "NXentry"
        group["counts"] = cube
        names = [*["z", "y", "x"][-len(grid) :], "energy"]
        group.attrs.update({"NX_class": "NXdata", "signal": "counts", "axes": names})
        for name, length, step in zip(names[-2::-1], grid[::-1], [0.5, 2, 1], strict=False):
            group[name] = step * np.arange(length)
            group[name].attrs["units"] = "um"
        group["energy"] = [-1.5, 2, 8]
        group["energy"].attrs["units"] = "keV"
    return cube.reshape(-1, 3)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("recipe", [[], ["--prepare", "log1p,top:8,pca:3"], ["--columns", "2:5"]])
def test_run_file_has_names_distances_and_means(cli, convert, recipe):
    data, counts = write_cells(convert)
    report = cli.cluster("cells.h5ad", *recipe, "--where", "depth>=4", "-o", "run.h5", k=3)
    with h5py.File("run.h5") as run:
        labels, distances = run["labels"][:], run["distances"][:]
        assert list(run["row_names"].asstr()) == list(data.obs_names)
        assert list(run["source/column_names"].asstr()) == list(data.var_names)
        expected = [counts[labels == cluster].mean(0, "f8") for cluster in range(3)]
        if "--columns" in recipe:
            expected = np.where(np.isin(np.arange(counts.shape[1]), [2, 3, 4, 5]), expected, np.nan)
        np.testing.assert_allclose(run["means"], expected, rtol=1e-12)
        assert list(np.isnan(distances)) == list(labels < 0) == [True] * 4 + [False] * 56
        assert np.nansum(distances**2) == pytest.approx(report["inertia"])
        if not recipe:
            away = counts[4:] - run["centroids"][:][labels[4:]]
            np.testing.assert_allclose(distances[4:], np.linalg.norm(away, axis=1))


def test_means_ignore_gaps(cli):
    write_matrix([[0, 1, np.nan], [1, np.nan, np.nan], [100, 5, 3], [101, 7, np.inf]])
    cli.cluster("data.h5", "--missing", "mean", "--init", "first", "-o", "run.h5", k=2)
    np.testing.assert_array_equal(stored("run.h5", "means"), [[0.5, 1, np.nan], [100.5, 6, 3]])


def run_scripts(page):
    Path("scripts.py").write_text("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    return runpy.run_path("scripts.py")


def test_scripts_in_the_docs(cli, capsys):
    _, counts = write_cells()
    page = (DOCS / "exports.md").read_text()
    for command in re.findall(r"^lloydscope-cli (.*)", page, re.MULTILINE):
        cli.json(*command.split())
    names = run_scripts(page)
    members = np.flatnonzero(anndata.read_h5ad("clustered.h5ad").obs["kmeans"] == "3")
    np.testing.assert_array_equal(names["source_rows"], members)
    np.testing.assert_array_equal(names["values"].toarray(), counts[members])
    assert f"3: {members.size} rows like zelle" in capsys.readouterr().out

    names = run_scripts((DOCS / "run-file.md").read_text())
    with h5py.File("run.h5") as run:
        np.testing.assert_array_equal(
            names["labels_at"](run, run.attrs["iteration"]), run["labels"]
        )


def test_commands_of_the_tutorial(cli):
    page = (DOCS / "tutorial.md").read_text()
    script = "\n".join(re.findall(r"^(?:seq|printf|lloydscope-cli) .*", page, re.MULTILINE))
    variables = cli.variables | {"PATH": f"{PROGRAM.parent}:{cli.variables['PATH']}"}
    printed = subprocess.check_output(["bash", "-ec", script], env=variables, text=True)
    assert re.search(r"a \*recipe\*: `(.*?)`", page)[1] in printed
    assert re.search(r"^3 .* suggested$", printed, re.MULTILINE)
    clusters = pd.read_csv("clustered.csv", index_col="id")["cluster"]
    assert list(clusters.value_counts()) == [100, 100, 100]
    assert lines("labelled.csv")[1] == ["2.1", "950", str(clusters[1])]


def test_names_stay_text_in_every_csv(cli):
    names = ["=1+1", "-2+3", "-2.5", "@a", "+1", 'a,"b"\nc', "\t=1", "-inf", "größe"]
    safe = ["'=1+1", "'-2+3", "-2.5", "'@a", "'+1", 'a,"b"\nc', "'\t=1", "'-inf", "größe"]
    data = anndata.AnnData(-np.eye(9))
    data.obs_names = data.var_names = names
    data.write_h5ad("cells.h5ad")
    cli.cluster("cells.h5ad", "-o", "run.h5", k=9)
    for format in ["labels", "centroids", "means"]:
        cli.json("export", "run.h5", "-o", f"{format}.csv", "--format", format)
    assert lines("labels.csv")[0] == ["name", "label", "distance", "row"]
    assert [line[0] for line in lines("labels.csv")[1:]] == safe
    assert lines("centroids.csv")[0] == ["cluster", "count", *safe]
    assert set(lines("centroids.csv")[1][2:]) == {"0", "-1"}
    assert [line[0] for line in lines("means.csv")[1:]] == safe


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("TSV", "\t")])
def test_table_keeps_every_column_in_order(cli, ending, separator):
    fields = [("id", "i8"), ("=x", "f4"), ("note", "S8"), ("y", "f8"), ("cluster", "u1")]
    rows = [(2**62 + 1, 0.1, "=1+1", -1e-300, 7), (2, np.nan, "", 1 / 3, 8), (-3, 9, "a;b", 1e5, 9)]
    write_matrix(np.array(rows, fields))
    cli.cluster("data.h5", "--columns", "=x", "--init", "first", "-o", f"out.{ending}", k=2)
    assert lines(f"out.{ending}", separator) == [
        ["id", "'=x", "note", "y", "cluster", "cluster_2"],
        [str(2**62 + 1), "0.1", "'=1+1", "-1e-300", "7", "0"],
        ["2", "", "", repr(1 / 3), "8", "-1"],
        ["-3", "9", "a;b", "100000", "9", "1"],
    ]


@pytest.mark.parametrize("kind", ["csv", "fixed", "table"])
def test_table_reads_back_as_the_frame(cli, kind):
    random = np.random.default_rng(1)
    rows = 300_000 if kind == "csv" else 50
    frame = pd.DataFrame({"a": random.normal(size=rows), "text": ["u", "v"] * (rows // 2)})
    frame["n"] = random.integers(-(2**62), 2**62, rows)
    frame["b"] = random.normal(size=rows)
    if kind == "csv":
        frame.to_csv("table.txt", index=False)
    else:
        frame.to_hdf("table.txt", key="t", format=kind)
    cli.cluster("table.txt", "--columns", "a", "--max-iterations", 2, "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "-o", "out.csv", "--label-column", "group")
    frame["group"] = stored("run.h5", "labels").astype("i8")
    found = pd.read_csv("out.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(found.iloc[:, -5:], frame, check_exact=True)


@pytest.mark.parametrize("grid", [(4, 5), (3, 4, 5), (300, 301)])
def test_cube_gives_a_label_map_and_mean_spectra(cli, grid):
    pixels = write_cube(grid)
    cli.cluster("cube.nxs", "--max-iterations", 2, "-o", "run.h5", k=2)
    Path("cube.nxs").unlink()
    labels = stored("run.h5", "labels")
    for arguments in [["map.tif"], ["means.csv", "--format", "means"], ["labels.csv"], ["l.npy"]]:
        assert cli.json("export", "run.h5", "-o", *arguments)["warnings"] == []

    with tifffile.TiffFile("map.tif") as tiff:
        np.testing.assert_array_equal(tiff.asarray(), labels.reshape(grid), strict=True)
        assert tiff.asarray()[..., 1, 2].max() == -1
        assert tiff.pages[0].resolution == pytest.approx((1e4 / 0.5, 1e4 / 2))
        assert tiff.pages[0].resolutionunit == tifffile.RESUNIT.CENTIMETER
    means = pd.read_csv("means.csv")
    assert list(means) == ["energy (keV)", "cluster 0", "cluster 1"]
    assert list(means["energy (keV)"]) == [-1.5, 2, 8]
    np.testing.assert_allclose(means["cluster 1"], pixels[labels == 1].mean(0), atol=1e-6)
    assert list(
        pd.read_csv("labels.csv").iloc[grid[-1] + 2].dropna()[["label", "y (um)", "x (um)"]]
    ) == [-1, 2, 1]
    np.testing.assert_array_equal(np.load("l.npy"), labels, strict=True)


def read_points(file):
    head, body = Path(file).read_bytes().split(b'<AppendedData encoding="raw">\n_')
    arrays = {}
    for name, kind, offset in re.findall(
        r'Name="(\w+)" type="(\w+)".*offset="(\d+)"', head.decode()
    ):
        size = int(np.frombuffer(body, "<u8", 1, int(offset))[0])
        arrays[name] = np.frombuffer(body[int(offset) + 8 :][:size], kind.lower())
    return arrays


def test_points_for_paraview_are_all_rows_while_the_source_is_there(cli):
    values = np.random.default_rng(1).integers(0, 99, (200_010, 2)) + [5e8, 0.0]
    values[3] = np.nan
    write_matrix(values)
    cli.cluster("data.h5", "--max-iterations", 2, "-o", "run.h5", k=2)
    for points in [200_009, 200_000]:
        warnings = cli.json("export", "run.h5", "-o", "out.vtp")["warnings"]
        assert len(warnings) == (points == 200_000)
        arrays = read_points("out.vtp")
        rows = arrays["row"]
        assert len(set(rows) - {3}) == points == arrays["offsets"][-1]
        np.testing.assert_allclose(arrays["Points"].reshape(-1, 3)[:, :2], values[rows], 0, 1e-4)
        np.testing.assert_array_equal(arrays["label"], stored("run.h5", "labels")[rows])
        np.testing.assert_array_equal(arrays["distance"], stored("run.h5", "distances")[rows])
        Path("data.h5").unlink(missing_ok=True)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_one_cluster_opens_again_with_its_names(cli, convert):
    data, counts = write_cells(convert)
    cli.cluster("cells.h5ad", "--prepare", "log1p,pca:2", "-o", "run.h5", k=2)
    for cluster in [0, 1]:
        cli.json("export", "run.h5", "-o", "part.h5", "--cluster", cluster)
    rows = np.flatnonzero(stored("run.h5", "labels") == 1)
    part = cli.preview("part.h5")
    np.testing.assert_array_equal(part.values, counts[rows])
    assert part.row_names == list(data.obs_names[rows])
    whole = cli.preview("cells.h5ad")
    assert part["column_names"] == whole["column_names"]
    for name, values in whole.annotations.items():
        assert part.annotations[name] == [values[row] for row in rows]
    with h5py.File("part.h5") as file:
        assert isinstance(file["values"], h5py.Group) == (convert is not np.array)
        np.testing.assert_array_equal(file["source_rows"], rows)
    assert Path("part.h5").stat().st_size < 50_000
    assert "no cluster 2" in cli.error("export", "run.h5", "-o", "part.h5", "--cluster", 2)


def test_a_large_sparse_cluster_is_whole(cli):
    _, counts = write_cells(rows=30_000, columns=130)
    cli.cluster("cells.h5ad", "--where", "depth>0", "-o", "part.h5", "--cluster", 0)
    with h5py.File("part.h5") as file:
        np.testing.assert_array_equal(anndata.io.read_elem(file["values"]).toarray(), counts[1:])


def test_one_cluster_keeps_its_axis_and_long_integers(cli):
    pixels = write_cube()
    cli.cluster("cube.nxs", "--range=-2:3", "-o", "part.h5", "--cluster", 0)
    np.testing.assert_array_equal(stored("part.h5", "values"), np.delete(pixels, 7, 0))
    cli.cluster("part.h5", "-o", "means.csv", "--format", "means")
    assert [line[0] for line in lines("means.csv")] == ["energy (keV)", "-1.5", "2", "8"]

    write_matrix(np.array([(2**62 + 1, "a", 1.5)], [("id", "i8"), ("a/b", "S1"), ("x", "f8")]))
    cli.cluster("data.h5", "--columns", "x", "-o", "part.h5", "--cluster", 0)
    cli.cluster("part.h5", "--columns", "x", "-o", "out.csv")
    header, row = lines("out.csv")
    assert header == ["id", "a/b", "x", "id (exact)", "source_row", "cluster"]
    assert row[1:] == ["a", "1.5", str(2**62 + 1), "0", "0"]


def test_a_source_that_moved_or_changed(cli):
    Path("table.csv").write_text("name,x\na,1\nb,2\n")
    cli.cluster("table.csv", "-o", "run.h5")
    Path("table.csv").rename("moved.csv")
    assert "--source" in cli.error("export", "run.h5", "-o", "out.csv")
    cli.json("export", "run.h5", "-o", "out.csv", "--source", "moved.csv")
    assert lines("out.csv") == [["name", "x", "cluster"], ["a", "1", "0"], ["b", "2", "0"]]
    Path("table.csv").write_text("name,x\nb,2\na,1\n")
    for arguments in [["out.csv"], ["part.h5", "--cluster", 0]]:
        assert "has changed" in cli.error("export", "run.h5", "-o", *arguments)
    assert cli.json("export", "run.h5", "-o", "again.hdf")["warnings"] == []
    np.testing.assert_array_equal(stored("again.hdf", "means"), [[1.5]])


def test_requests_that_make_no_sense_name_the_choices(cli):
    write_matrix(np.eye(3))
    for arguments, words in [
        (
            ["out.xlsx"],
            ".h5 (run), .csv (labels), .npy (npy), .vtp (vtp), .ply (ply), .parquet (parquet)",
        ),
        (["out.tif"], "not the pixels"),
        (["out.h5ad"], "not a matrix of an AnnData file"),
        (["out.csv", "--format", "table"], "not a table"),
        (["out.csv", "--cluster", 0], "End its name in .h5"),
        (["out.csv", "--format", "labels", "--cluster", 0], "holds all clusters"),
        (["out.csv", "--label-column", "c"], "adds no column"),
        (["out.h5", "--format", "rows"], "which cluster"),
    ]:
        assert words in cli.error("cluster", "data.h5", "-k", 1, "-o", *arguments)
    assert [file.name for file in Path().iterdir()] == ["data.h5"]


def test_no_file_of_a_source_is_replaced(cli):
    for name in ["a.csv", "b.csv"]:
        Path(name).write_text("x,y\n1,2\n3,4\n")
    np.save("c.npy", np.eye(2))
    cli.cluster("a.csv", "-o", "part0.h5", "--cluster", 0)
    with h5py.File("links.h5", "w") as file:
        file["linked"] = h5py.ExternalLink("part0.h5", "/values")
    with h5py.File("chain.h5", "w") as file:
        layout = h5py.VirtualLayout((2, 2), "f8")
        layout[:] = h5py.VirtualSource("links.h5", "linked", (2, 2))
        file.create_virtual_dataset("X", layout)
    with h5py.File("raw.h5", "w") as file:
        file.create_dataset("X", (2, 2), "f8", external=[("c.npy", 128, 32)])
    before = {file: file.read_bytes() for file in Path().iterdir()}
    for *sources, target in [
        ["a.csv", "a.csv"],
        ["a.csv", "b.csv", "b.csv"],
        ["c.npy", "c.npy"],
        ["raw.h5", "c.npy"],
        ["part0.h5", "part0.h5"],
        ["links.h5", "part0.h5"],
        ["chain.h5", "part0.h5"],
    ]:
        assert "data comes from" in cli.error("cluster", *sources, "-k", 1, "-o", target)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize(
    "arguments", [["o.h5"], ["o.h5ad"], ["o.h5", "--cluster", "0"], ["o.csv"], ["o.tif"], ["o.vtp"]]
)
def test_running_out_of_room_leaves_nothing_behind(cli, arguments):
    write_cells()
    write_cube()
    source = "cube.nxs" if arguments == ["o.tif"] else "cells.h5ad"
    cli.cluster(source, "-o", "run.h5", k=2)
    # The files that libhdf5 adds to get as far as that.
    room = 200_000 if arguments[-1] in ["o.h5ad", "0"] else 100

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [PROGRAM, "export", "run.h5", "-o", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, check=False)
    assert done.returncode == 1
    assert f"Cannot write {arguments[0]}: it would be larger" in done.stderr
    assert sorted(file.name for file in Path().iterdir()) == ["cells.h5ad", "cube.nxs", "run.h5"]


def test_a_bare_sign_stays_and_a_guarded_text_is_told_of(cli):
    Path("genes.csv").write_text("gene,strand,x\na,+,1.5\nb,-,2\n")
    command = "cluster", "genes.csv", "-k", 1, "-o", "out.csv"
    assert "apostrophe" not in cli.run(*command).stderr
    assert [line[1] for line in lines("out.csv")] == ["strand", "+", "-"]
    Path("genes.csv").write_text("gene,strand,x\n=a,+,1.5\n-b,-,2\n")
    assert "apostrophe in front of 2 texts" in cli.run(*command).stderr


def test_a_table_of_spectra_comes_back_as_a_table(cli):
    frame = pd.DataFrame(np.random.default_rng(1).random((6, 20)), columns=np.arange(400, 420))
    frame.insert(0, "sample", list("abcdef"))
    frame["cluster"] = np.arange(6) % 2
    frame.rename(columns=str, inplace=True)
    frame.to_csv("spectra.csv", index=False)
    cli.cluster("spectra.csv", "-o", "out.csv")
    found = pd.read_csv("out.csv", float_precision="round_trip")
    pd.testing.assert_frame_equal(found, frame.assign(cluster_2=0), check_exact=True)
