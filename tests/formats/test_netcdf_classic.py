"""CDF-1, CDF-2 and CDF-5, which must open as NetCDF-4 does."""

from pathlib import Path

import netCDF4
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

CLASSIC, OFFSET, DATA = "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"
RANDOM = np.random.default_rng(0)
CUBE = RANDOM.integers(1, 100, (5, 3, 7))


def write(name, kind, dimensions, variables):
    """Each variable has the names of its dimensions, its stored values and its attributes."""
    with netCDF4.Dataset(name, "w", format=kind) as file:
        file.title = "A test"
        for dimension, length in dimensions.items():
            file.createDimension(dimension, length)
        for key, (axes, values, attributes) in variables.items():
            others = dict(attributes)
            fill = others.pop("_FillValue", None)
            variable = file.createVariable(key, values.dtype, axes.split(), fill_value=fill)
            variable.set_auto_maskandscale(False)
            variable.setncatts(others)
            variable[...] = values


def letters(*texts):
    return np.array([text.encode() for text in texts], "S7").view("S1").reshape(-1, 7)


PACKED = {"scale_factor": np.float32(0.1), "add_offset": np.float32(273.15)}
GAPS = {"_FillValue": CUBE[0, 0, 0], "missing_value": np.int16(CUBE[1, 1, :2])}
CLIMATE = (
    {"time": None, "lat": 3, "lon": 7},
    {
        "time": ("time", np.arange(5.0), {"units": "days since 2000-01-01"}),
        "lat": ("lat", np.float32([10, 20, 30]), {"units": "degrees_north"}),
        "flag": ("time", np.int8([1, 2, 3, -127, 5]), {}),
        "v": ("time lat lon", CUBE.astype("i2"), PACKED | GAPS | {"comment": ""}),
        "height": ("", np.float64(2), {}),
    },
)
SPECTRA = (
    {"band": 5, "y": 3, "x": 7},
    {
        "v": ("band y x", CUBE.astype("f4"), {"valid_max": np.float32(90)}),
        "wavelength": ("band", np.int16([8, 9, 10, 12, 15]), {"units": "nm", "scale_factor": 50.0}),
    },
)
STATIONS = (
    {"station": None, "gas": 3, "letter": 7},
    {
        "town": ("station letter", letters("Zürich", "Bern", "Chur", "Sion", "Biel"), {}),
        "gas": ("gas letter", letters("NO2", "O3  ", "CO"), {}),
        "lat": ("station", np.float32([47.4, 46.9, 46.8, 46.2, 47.1]), {}),
        "v": ("station gas", CUBE[:, :, 0].astype("f8"), {"coordinates": "town lat"}),
    },
)
TABLE = (
    {"time": None},
    {
        "time": ("time", np.int32([10, 20, 40, 50]), {}),
        "v": ("time", np.int16([1, -2, -32767, 7]), {"_Unsigned": "true"}),
        "p": ("time", np.float32([4, 5, 6, 7]), {}),
    },
)


@pytest.mark.parametrize("kind", [CLASSIC, OFFSET, DATA])
@pytest.mark.parametrize("content", [CLIMATE, SPECTRA, STATIONS, TABLE])
def test_a_file_is_like_its_twin_in_netcdf_4(cli, kind, content):
    write("old.nc", kind, *content)
    write("new.nc", "NETCDF4", *content)
    cli.require_alike("old.nc", "new.nc", "v")


@pytest.mark.parametrize("records", [0, 1, 2])
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_every_type_has_its_values_and_its_default_fill(cli, kind, records):
    """A single record variable has no padding."""
    stored = CUBE.astype(kind)
    stored[2, 1, 3] = netCDF4.default_fillvals[kind]
    variables = {name: ("t y x", stored, {}) for name in ["v", "w"][: max(1, records)]}
    write("old.nc", DATA, {"t": None if records else 5, "y": 3, "x": 7}, variables)
    expected = stored.astype(float)
    if stored.itemsize > 1:
        expected[2, 1, 3] = np.nan
    assert_array_equal(cli.preview("old.nc", "--dataset", "v").values, expected.reshape(-1, 7))


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("other", [1, 2000])
def test_records_are_joined_along_any_axis(cli, axis, other):
    values = RANDOM.integers(-99, 99, (300, 41, 7), "i2")
    variables = {"w": ("t n", np.ones((300, other), "f4"), {}), "v": ("t y x", values, PACKED)}
    write("old.nc", OFFSET, {"t": None, "y": 41, "x": 7, "n": other}, variables)
    with netCDF4.Dataset("old.nc") as file:
        expected = np.moveaxis(file["v"][:], axis, -1).reshape(-1, values.shape[axis])
    seen = cli.preview("old.nc", "--dataset", "v", "--feature-axis", axis)
    assert_array_equal(seen.values, expected)


def test_a_streamed_file_has_as_many_records_as_fit(cli):
    write("old.nc", CLASSIC, *CLIMATE)
    data = Path("old.nc").read_bytes()
    Path("streamed.nc").write_bytes(data[:4] + b"\xff" * 4 + data[8:])
    assert_array_equal(cli.preview("streamed.nc").values, cli.preview("old.nc").values)


def test_a_variable_may_be_named_like_a_dimension_that_is_not_its_first(cli):
    write("old.nc", CLASSIC, {"y": 5, "x": 3}, {"x": ("y x", CUBE[:, :, 0].astype("f4"), {})})
    seen = cli.preview("old.nc", "--dataset", "x")
    assert_array_equal(seen.values, CUBE[:, :, 0])
    assert [axis["name"] for axis in seen["axes"]] == ["y", "x"]


def test_a_file_without_records_is_empty(cli):
    write("old.nc", CLASSIC, {"t": None, "x": 3}, {"v": ("t x", np.ones((0, 3)), {})})
    assert cli.entries("old.nc")["/v"]["problem"] == "is empty"


def test_a_run_finds_its_source_again(cli):
    write("old.nc", CLASSIC, *CLIMATE)
    cli.cluster("old.nc", "--feature-axis", "time", "-o", "run.h5", k=2)
    cli.json("export", "run.h5", "-o", "labels.tif")
    labels = tifffile.imread("labels.tif")
    cli.json("export", "run.h5", "-o", "rows.h5", "--format", "rows", "--cluster", 1)
    assert labels.shape == (3, 7)
    values = cli.preview("old.nc", "--feature-axis", "time").values
    assert_array_equal(cli.preview("rows.h5").values, values[labels.ravel() == 1])


def test_classic_files_join_with_netcdf_4(cli):
    write("old.nc", CLASSIC, *CLIMATE)
    write("new.nc", "NETCDF4", *CLIMATE)
    values = cli.preview("new.nc").values
    assert_array_equal(cli.preview("old.nc", "new.nc").values, np.r_[values, values])


@pytest.mark.parametrize("content", [CLIMATE, SPECTRA])
@pytest.mark.parametrize(
    ("length", "cause"), [(6, "within its header"), (150, "within its header"), (-3, "variable")]
)
def test_a_cut_file_is_refused(cli, content, length, cause):
    write("old.nc", CLASSIC, *content)
    Path("old.nc").write_bytes(Path("old.nc").read_bytes()[:length])
    for message in cli.error("list", "old.nc"), cli.error("preview", "old.nc", "--dataset", "v"):
        assert "cut short" in message and cause in message


@pytest.mark.parametrize("kind", [CLASSIC, DATA])
def test_no_changed_byte_crashes_the_reader(cli, kind):
    write("old.nc", kind, *STATIONS)
    cli.require_clean_ends("old.nc", range(4, 400, 7), "v")
