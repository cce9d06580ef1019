"""Point clouds and meshes in PLY, and the labelled cloud."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_array_equal
from test_images import names, stored

RANDOM = np.random.default_rng(0)
TYPES = {"float": "f4", "double": "f8", "uchar": "u1", "int": "i4"}
PROPERTIES = {"nx": "float", "x": "double", "y": "double", "z": "double", "red": "uchar"}
# A surveyed place, in metres, whose height varies far less than the rest.
PLACES = RANDOM.random((50, 3)) * [900, 20, 0.5] + [500_000, 5_400_000, 300]
POINTS = np.column_stack([RANDOM.integers(0, 9, 50) / 8, PLACES, RANDOM.integers(0, 256, 50)])
FACES = "element face 2\nproperty list uchar int vertex_indices\n"


def write(encoding, faces_first=False, line_end="\n", properties=PROPERTIES):
    order = ">" if "big" in encoding else "<"
    vertices = "element vertex 50\n" + "".join(f"property {b} {a}\n" for a, b in properties.items())
    if encoding == "ascii":
        points = "".join(" ".join(map(repr, row)) + " " + line_end for row in POINTS.tolist())
        parts = [points.encode(), f"3 0 1 2{line_end}4 0 1 2 3{line_end}".encode()]
    else:
        record = [(name, order + TYPES[kind]) for name, kind in properties.items()]
        faces = [
            bytes([count]) + np.arange(count, dtype=order + "i4").tobytes() for count in (3, 4)
        ]
        parts = [np.array(list(map(tuple, POINTS)), record).tobytes(), b"".join(faces)]
    elements = FACES + vertices if faces_first else vertices + FACES
    header = f"ply\nformat {encoding} 1.0\ncomment element of a test\n{elements}end_header\n"
    body = b"".join(parts[::-1] if faces_first else parts)
    Path("a.ply").write_bytes(header.replace("\n", line_end).encode() + body)


def read(file):
    header, body = Path(file).read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    assert lines[:2] == [["ply"], ["format", "binary_little_endian", "1.0"]]
    record = [(line[2], TYPES[line[1]]) for line in lines if line[0] == "property"]
    vertices = np.frombuffer(body, record)
    assert ["element", "vertex", str(len(vertices))] in lines
    return vertices


def places_of(vertices):
    return structured_to_unstructured(vertices[["x", "y", "z"]])


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize(("faces_first", "line_end"), [(False, "\n"), (True, "\r\n")])
def test_vertices_are_rows(cli, encoding, faces_first, line_end):
    write(encoding, faces_first, line_end)
    shown = cli.preview("a.ply")
    assert_array_equal(shown.values, POINTS)
    assert names(shown) == list(PROPERTIES)


def test_text_keeps_digits_beyond_its_declared_type(cli):
    write("ascii", properties=dict.fromkeys(PROPERTIES, "float"))
    assert_array_equal(cli.preview("a.ply").values, POINTS)


def test_a_cut_cloud_is_no_table_of_annotations(cli):
    write("binary_little_endian")
    Path("a.ply").write_bytes(Path("a.ply").read_bytes()[:-200])
    np.save("a.npy", POINTS)
    assert "cut short" in cli.error("preview", "a.npy", "--annotations", "a.ply")


def test_a_list_among_the_properties_is_skipped(cli):
    header = b"ply\nformat binary_little_endian 1.0\nelement vertex 2\nproperty uchar x\n"
    header += b"property list uchar uchar views\nproperty uchar y\nend_header\n"
    Path("a.ply").write_bytes(header + bytes([1, 2, 9, 9, 2, 3, 0, 4]))
    shown = cli.preview("a.ply")
    assert_array_equal(shown.values, [[1, 2], [3, 4]])
    assert "views" in shown["warnings"][0]


def test_a_cloud_is_clustered_by_its_coordinates_as_they_are(cli):
    write("binary_little_endian")
    np.save("a.npy", PLACES)
    for name in "a.ply", "a.npy":
        run = cli.json("cluster", name, "-k", 4, "-o", name + ".h5")
        assert (run["columns"], run["recipe"]["prepare"], run["warnings"]) == (3, "", [])
    assert_array_equal(stored("a.ply.h5"), stored("a.npy.h5"))
    assert cli.json("cluster", "a.ply", "-k", 4, "--columns", "nx,red")["columns"] == 2


def test_the_export_has_the_source_units_whatever_was_clustered(cli):
    write("binary_big_endian")
    recipe = "--prepare", "standardize", "--where", "red>50"
    cli.cluster("a.ply", *recipe, "-o", "run.h5", k=3)
    cli.json("export", "run.h5", "-o", "out.ply")
    vertices = read("out.ply")
    assert_array_equal(places_of(vertices), PLACES)
    assert_array_equal(vertices["label"], stored("run.h5"))
    assert_array_equal(vertices["label"] < 0, POINTS[:, 4] <= 50)
    assert len(np.unique(vertices[["red", "green", "blue"]])) == 4
    assert len(np.unique(vertices[["red", "green", "blue", "label"]])) == 4
    assert_array_equal(cli.preview("out.ply").values[:, :3], PLACES)
    assert "a.ply" in cli.error("export", "run.h5", "-o", "a.ply", "--force")


def test_other_clouds_export_too(cli):
    np.save("a.npy", PLACES.astype("f4"))
    cli.cluster("a.npy", "-o", "a.ply", k=2)
    assert_array_equal(places_of(read("a.ply")), PLACES.astype("f4"), strict=True)
    headings = ["normal_x", "X (m)", "Y (m)", "Z (m)", "flux"]
    pd.DataFrame(POINTS, columns=headings).to_csv("a.csv", index=False)
    cli.cluster("a.csv", "-o", "b.ply", k=2)
    assert_array_equal(places_of(read("b.ply")), PLACES)
    np.save("a.npy", POINTS)
    assert "not the points of a cloud" in cli.error("cluster", "a.npy", "-k", 2, "-o", "c.ply")


@pytest.mark.parametrize(
    ("encoding", "change", "cause"),
    [
        ("binary_little_endian", lambda data: data[:-200], "cut short"),
        ("ascii", lambda data: data[: data.rindex(b"\n", 0, -200) + 1], "cut short"),
        ("ascii", lambda data: data.replace(b"vertex 50", b"vertex 51"), "line 63 does not"),
        ("ascii", lambda data: data.replace(b"vertex 50", b"vertex 99999999999"), "cut short"),
        ("ascii", lambda data: data.replace(b"double y", b"real y"), "line 7 of its header"),
        ("ascii", lambda data: data.replace(b"element vertex", b"element edge"), "no vertices"),
        ("ascii", lambda data: data[:120], "header"),
    ],
)
def test_a_damaged_cloud_is_refused(cli, encoding, change, cause):
    write(encoding)
    Path("a.ply").write_bytes(change(Path("a.ply").read_bytes()))
    assert cause in cli.error("cluster", "a.ply", "-k", 2)
