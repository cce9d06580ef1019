"""ENVI images, which are bare arrays beside a header in text."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_images import axes, names, pixels, stored

CUBE = np.random.default_rng(0).integers(1, 120, (6, 7, 4))
TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "c8": 6, "u2": 12, "i8": 14}
ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
WAVELENGTHS = "Wavelength Units = Nanometers\nwavelength = {\n 450.5, 550,\n 650, 1.4e3}\n"


def write(data="a.img", header="a.hdr", cube=CUBE, kind="<i2", order="bil", offset=0, more=""):
    Path(data).write_bytes(bytes(offset) + cube.astype(kind).transpose(ORDERS[order]).tobytes())
    Path(header).write_text(
        f"ENVI\ndescription = {{\n  A test, with bands = 9\n}}\n; lines = 1\nsamples = 7\n"
        f"lines   = 6\nbands = 4\nheader offset = {offset}\ndata type = {TYPES[kind[1:]]}\n"
        f"interleave = {order.upper()}\nbyte order = {int(kind[0] == '>')}\n{more}",
        newline="\r\n",
    )


@pytest.mark.parametrize(
    ("data", "header", "kind", "order", "offset"),
    [
        ("a.img", "a.hdr", "<u1", "bsq", 0),
        ("a", "a.hdr", ">i2", "bil", 0),
        ("a.v2.dat", "a.v2.dat.hdr", ">f4", "bip", 3),
        ("A.RAW", "A.HDR", "<f8", "bil", 128),
        ("a.own", "a.hdr", ">i8", "bsq", 0),
    ],
)
def test_either_file_opens_the_image(cli, data, header, kind, order, offset):
    write(data, header, kind=kind, order=order, offset=offset, more=WAVELENGTHS)
    for name in data, header:
        shown = cli.preview(name)
        assert_array_equal(shown.values, pixels(CUBE))
        bands = shown["axes"][shown["feature_axis"]]
        assert (bands["unit"], bands["values"]) == ("nm", [450.5, 550, 650, 1400])
        assert [axis for axis in axes(shown) if axis[0] != "wavelength"] == [("y", 6), ("x", 7)]
        assert shown["warnings"] == []


def test_bands_keep_the_names_that_say_something(cli):
    write(more="band names = {Blue, Green, Red, Near infrared}")
    assert names(cli.preview("a.hdr")) == ["blue", "green", "red", "Near infrared"]
    write(more=WAVELENGTHS + "band names = {Band 1, Band 2, Band 3, Band 4}")
    assert names(cli.preview("a.hdr")) is None


def test_bad_bands_and_ignored_values_are_left_out(cli):
    cube = CUBE.copy()
    cube[2, 3, 0] = cube[1:, :, 2] = -9999
    write(cube=cube, more=WAVELENGTHS + "bbl = {1, 1.0, 0, 1}\ndata ignore value = -9.999e+03")
    run = cli.json("cluster", "a.hdr", "-k", 2, "-o", "run.h5")
    assert (run["columns"], run["rows_left_out"]) == (3, 1)
    assert "'650 nm'" in run["reason"]
    assert stored("run.h5")[2 * 7 + 3] == -1
    assert cli.cluster("a.hdr", "--missing", "mean")["columns"] == 4
    cli.json("export", "run.h5", "-o", "rows.h5", "--cluster", 0)
    expected = np.where(cube == -9999, np.nan, cube)
    assert_array_equal(stored("rows.h5", "values"), pixels(expected)[stored("run.h5") == 0])


def test_a_spectral_library_has_a_spectrum_in_each_row(cli):
    CUBE[0].astype("f4").tofile("a.sli")
    Path("a.hdr").write_text(
        "ENVI\nsamples = 4\nlines = 7\nbands = 1\ndata type = 4\n"
        "file type = ENVI Spectral Library\n" + WAVELENGTHS
    )
    shown = cli.preview("a.sli")
    assert_array_equal(shown.values, CUBE[0])
    assert axes(shown) == [("spectrum", 7), ("wavelength", 4)]


@pytest.mark.parametrize("opened", ["a.hdr", "a.img"])
def test_neither_file_is_replaced_and_exports_beside_them_do_no_harm(cli, opened):
    write()
    for name in "a.hdr", "a.img":
        arguments = "-o", name, "--format", "npy", "--force"
        assert name in cli.error("cluster", opened, "-k", 2, *arguments)
    for name in "a.h5", "a.csv", "a.png":
        cli.cluster(opened, "-o", name, k=2)
    assert_array_equal(cli.preview(opened).values, pixels(CUBE))
    assert cli.preview("a.csv")["layout"] == "CSV"
    write(cube=CUBE + 1)
    assert "has changed" in cli.error("export", "a.h5", "-o", "rows.h5", "--cluster", 0)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("lines = 7", "a.img has 336 bytes, where the header describes 392"),
        ("lines = 4000000000000", "cut short"),
        ("bands = many", "no whole number for 'bands'"),
        ("interleave = tiles", "interleave"),
        ("data type = 6", "data type 6"),
        ("wavelength = {1, 2,", "cut short within 'wavelength'"),
    ],
)
def test_a_header_that_does_not_fit_is_refused(cli, more, cause):
    write(more=more)
    assert cause in cli.error("preview", "a.img")


def test_a_missing_or_doubtful_partner_is_named(cli):
    write()
    write("a.dat")
    assert "a.dat and " in cli.error("preview", "a.hdr")
    Path("a.dat").unlink()
    Path("a.img").rename("b.img")
    assert "without its data file" in cli.error("preview", "a.hdr")
    assert "without an ENVI header" in cli.error("preview", "b.img")
