"""NumPy's .npy files."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

CUBE = np.arange(3 * 5 * 4).reshape(3, 5, 4)


def save(data, version=None):
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, data, version)
    return "a.npy"


def refusal(cli):
    said = cli.error("cluster", "a.npy", "-k", 1, "--engine", "cpu")
    assert "a.npy" in said
    return said


@pytest.mark.parametrize(
    "kind", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
)
def test_every_number_type_and_byte_order(cli, kind):
    for order in "<>":
        data = (CUBE[0] * 13 - 100).astype(np.dtype(kind).newbyteorder(order))
        assert_array_equal(cli.preview(save(data)).values, data.astype("f8"))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version(cli, version):
    assert_array_equal(cli.preview(save(CUBE[0], version)).values, CUBE[0])


@pytest.mark.parametrize("order", "CF")
def test_any_rank_in_either_order(cli, order):
    assert cli.preview(save(CUBE[0, 0])).values.tolist() == [[0], [1], [2], [3]]
    assert_array_equal(cli.preview(save(CUBE[0].copy(order))).values, CUBE[0])
    save(CUBE.copy(order))
    assert_array_equal(cli.preview("a.npy").values, CUBE.reshape(-1, 4))
    for axis in (0, 1):
        seen = cli.preview("a.npy", "--feature-axis", axis)
        assert_array_equal(seen.values, np.moveaxis(CUBE, axis, -1).reshape(-1, CUBE.shape[axis]))
        assert [each["length"] for each in seen["axes"]] == [3, 5, 4]


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("name", ["größe", "λ 'one'\t\\"])
def test_a_structured_array_is_a_table(cli, name):
    hit = [("on", "?"), ("xy", ">f4", (2,))]
    fields = [(("a title", name), "i2"), ("who", ">U4"), ("hit", hit), ("tag", "S3")]
    fields += [("z", "c8"), ("day", "M8[D]"), ("e", "f8")]
    rows = [
        (-7, "Zoë/", (True, (1.5, 2)), b"abc", 1j, "1970-01-03", 0.1),
        (8, "数", (False, (3, 4)), b"d", 2j, "NaT", np.nan),
    ]
    seen = cli.preview(save(np.array(rows, np.dtype(fields, align=True))))
    assert seen["column_names"] == [name, "hit.on", "hit.xy[0]", "hit.xy[1]", "e"]
    assert_array_equal(seen.values, [[-7, 1, 1.5, 2, 0.1], [8, 0, 3, 4, np.nan]])
    assert seen.annotations == {"who": ["Zoë/", "数"], "tag": ["abc", "d"], "day": [2, None]}
    assert seen["subject"] == "table" and "skipped: z." in seen["warnings"][0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.array([[1, None]]), "pickled"),
        (np.zeros(2, [("x", "f4"), ("o", "O")]), "pickled"),
        (np.ones((2, 2), complex), "complex numbers"),
        (np.array(["a", "b"]), "holds text"),
        (np.zeros(2, "M8[s]"), "dates"),
        (np.zeros((0, 3)), "is empty"),
        (np.array(1.0), "single value"),
    ],
)
def test_what_is_no_matrix_is_refused_with_the_cause(cli, data, cause):
    save(data)
    assert cause in refusal(cli)


@pytest.mark.parametrize("size", [7, 40, 130, 128 + CUBE.nbytes - 1])
def test_a_short_file_is_refused(cli, size):
    os.truncate(save(CUBE), size)
    assert "cut short" in refusal(cli)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"'shape'", b"'shame'", "header"),
        (b"(3, 5, 4)", b"(3,-5, 4)", "header"),
        (b"<i8", b"<i7", "unknown type"),
        (b"NUMPY\x01", b"NUMPY\x04", "version is 4"),
        (b"4), }" + b" " * 18, b"4" + b"0" * 18 + b"), }", "the limit is"),
    ],
)
def test_a_damaged_header_is_refused(cli, old, new, cause):
    file = Path(save(CUBE))
    file.write_bytes(file.read_bytes().replace(old, new))
    assert cause in refusal(cli)
