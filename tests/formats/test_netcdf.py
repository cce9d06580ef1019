"""NetCDF-4, the CF attributes and HDF5's dimension scales."""

import h5py
import netCDF4
import numpy as np
import pytest
from numpy.testing import assert_array_equal

NAN = np.nan


def write_variable(values, fill=None, **attributes):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("n", len(values))
        variable = file.createVariable("v", values.dtype, "n", fill_value=fill)
        variable.set_auto_maskandscale(False)
        variable[:] = values
        variable.setncatts(attributes)


def as_netcdf_reads(name="v"):
    with netCDF4.Dataset("a.nc") as file:
        return np.ma.filled(file[name][:].astype(float), NAN)


def test_packed_values_are_unpacked_and_the_fill_value_is_missing(cli):
    write_variable(np.int16([100, 200, -32767]), -32767, scale_factor=0.01, add_offset=5.0)
    assert_array_equal(cli.preview("a.nc").values[:, 0], [6, 7, NAN])
    result = cli.cluster("a.nc")
    assert (result["rows_left_out"], result["inertia"]) == (1, 0.5)


def test_unsigned_applies_to_values_and_fill_value(cli):
    write_variable(np.int16([-1, -2]), -1, _Unsigned="true")
    assert_array_equal(cli.preview("a.nc").values[:, 0], [NAN, 65534])


@pytest.mark.parametrize(
    "flag",
    [
        "true",
        np.bytes_("true"),
        np.array([b"true"]),
        np.array(["true"], dtype=h5py.string_dtype()),
    ],
)
def test_text_attributes_of_every_form_are_read_alike(cli, flag):
    with h5py.File("a.h5", "w") as file:
        file["v"] = np.array([-1, -2], ">i2")
        file["v"].attrs.update({"_Unsigned": flag, "_FillValue": np.int16(-1)})
    assert_array_equal(cli.preview("a.h5").values[:, 0], [NAN, 65534])


@pytest.mark.filterwarnings("ignore:WARNING")
@pytest.mark.parametrize(
    ("values", "fill", "attributes"),
    [
        (np.int16([1, 2, 3, 4]), None, {"missing_value": np.int16([2, 4])}),
        (np.int16([1, 2, 3, 4]), None, {"valid_range": [2, 3], "valid_min": 3}),
        (np.float32([1, 2, 3, 4]), None, {"valid_min": 2.0, "valid_max": 3.0}),
        (np.int16([0, -6, -5]), -1, {"_Unsigned": "true", "valid_range": np.int16([0, -6])}),
        (np.int8([-127, -1, 3]), None, {"_Unsigned": "true"}),
        (np.int16([1, -32767]), None, {}),
        (np.int16([1, -32767]), 1, {}),
        (np.int16([1, -32767]), False, {}),
        (np.uint8([1, 255]), False, {}),
        (np.int32([-2147483647, -2147483646]), None, {}),
        (np.float32([1, netCDF4.default_fillvals["f4"]]), None, {}),
        (np.float64([1, netCDF4.default_fillvals["f8"]]), None, {}),
        (np.float32([1, NAN]), NAN, {}),
        (np.int16([7, 9]), 9, {"scale_factor": np.float32(0.1), "add_offset": np.float32(273.15)}),
        (np.int32([2**24 + 1, 5]), None, {"add_offset": 0.25}),
    ],
)
def test_values_are_those_that_netcdf4_gives(cli, values, fill, attributes):
    write_variable(values, fill, **attributes)
    assert_array_equal(cli.preview("a.nc").values[:, 0], as_netcdf_reads())


def test_dimensions_and_coordinates_become_axes(cli):
    cube = np.arange(24.0).reshape(4, 2, 3)
    with netCDF4.Dataset("a.nc", "w") as file:
        for name, length in [("band", 4), ("y", 2), ("x", 3)]:
            file.createDimension(name, length)
        band = file.createVariable("band", "i2", "band")
        band.setncatts({"units": "nm", "scale_factor": 0.5})
        band[:] = [400, 410.5, 500, 700]
        file.createVariable("lat", "f8", ("y", "x")).units = "degrees_north"
        file.createGroup("g").createVariable("r", "f4", ("band", "y", "x"))[:] = cube
    shown = cli.preview("a.nc")
    assert_array_equal(shown.values, cube.reshape(4, 6).T)
    assert [axis["name"] for axis in shown["axes"]] == ["band", "y", "x"]
    assert (shown["axes"][0]["values"], shown["axes"][0]["unit"]) == ([400, 410.5, 500, 700], "nm")
    assert shown["subject"] == "spectra"
    assert_array_equal(cli.preview("a.nc", "--feature-axis", "x").values, cube.reshape(8, 3))
    assert cli.entries("a.nc")["/x"]["problem"] == "is a dimension without values"


def test_a_spectral_dimension_has_values_only_if_a_variable_gives_them(cli):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("wavelength", 3)
        file.createDimension("x", 2)
        file.createVariable("v", "f4", ("wavelength", "x"))[:] = 1
    shown = cli.preview("a.nc")
    assert (shown["feature_axis"], shown["axes"][0]["values"]) == (0, None)
    with netCDF4.Dataset("a.nc", "a") as file:
        centres = file.createVariable("centre_wavelength", "i2", "wavelength")
        centres.scale_factor = 0.5
        centres[:] = [1, 2, 4]
    assert cli.preview("a.nc")["axes"][0]["values"] == [1, 2, 4]


def test_text_coordinates_name_rows_and_columns(cli):
    with netCDF4.Dataset("a.nc", "w") as file:
        for name, texts in [("station", ["Oslo", "Bern"]), ("gas", ["NO2", "O3", "CO"])]:
            file.createDimension(name, len(texts))
            file.createVariable(name, str, name)[:] = np.array(texts, object)
        file.createVariable("v", "f4", ("station", "gas"))[:] = np.ones((2, 3))
    shown = cli.preview("a.nc")
    assert shown.row_names == ["Oslo", "Bern"]
    assert shown["column_names"] == ["NO2", "O3", "CO"]


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_variable_is_as_long_as_its_unlimited_dimensions(cli, axis):
    with netCDF4.Dataset("a.nc", "w") as file:
        for name, length in [("a", None), ("b", 2), ("c", None)]:
            file.createDimension(name, length)
        file.createVariable("long", "f4", ("a", "b", "c"))[:4, :, :5] = 1
        short = file.createVariable("v", "i2", ("a", "b", "c"))
        short[:2, :, :3] = np.arange(12).reshape(2, 2, 3)
    expected = np.full((4, 2, 5), NAN)
    expected[:2, :, :3] = np.arange(12).reshape(2, 2, 3)
    expected = np.moveaxis(expected, axis, -1)
    shown = cli.preview("a.nc", "--dataset", "v", "--feature-axis", axis)
    assert_array_equal(shown.values, expected.reshape(-1, expected.shape[-1]))
    assert [cli.entries("a.nc")["/v"][key] for key in ("rows", "columns")] == [8, 5]


def test_scales_and_labels_describe_any_dataset(cli):
    with h5py.File("a.h5", "w") as file:
        data = file.create_dataset("data", data=np.arange(24).reshape(2, 3, 4))
        file["e"] = [1.0, 2.0, 4.0]
        file["e"].attrs["units"] = "keV"
        file["e"].make_scale()
        data.dims[1].attach_scale(file["e"])
        data.dims[0].label = "line"
    shown = cli.preview("a.h5")
    assert [axis["name"] for axis in shown["axes"]] == ["line", "e", None]
    assert shown["feature_axis"] == 1
    assert (shown["axes"][1]["values"], shown["axes"][1]["unit"]) == ([1, 2, 4], "keV")


@pytest.mark.parametrize("group", ["/", "/sensor"])
def test_wavelengths_replace_the_numbers_of_bands(cli, group):
    with netCDF4.Dataset("a.nc", "w") as file:
        for name, length in [("band", 3), ("y", 3), ("x", 2)]:
            file.createDimension(name, length)
        file.createVariable("band", "i4", "band")[:] = [1, 2, 3]
        file.createVariable("v", "f4", ("band", "y", "x"))[:] = np.arange(18).reshape(3, 3, 2)
        file.createVariable(f"{group}/good_wavelengths", "i1", "band")[:] = [1, 0, 1]
        wavelengths = file.createVariable(f"{group}/wavelengths", "f4", "band")
        wavelengths.units = "nm"
        wavelengths[:] = [400, 450, 600]
    axis = cli.preview("a.nc", "--dataset", "v")["axes"][0]
    assert (axis["name"], axis["values"], axis["unit"]) == ("band", [400, 450, 600], "nm")
    seen = cli.preview("a.nc", "--dataset", "v", "--feature-axis", "y:x")
    assert_array_equal(seen.values, np.arange(18).reshape(3, 6))
    assert seen.annotations == {"band": [400, 450, 600]}


def test_auxiliary_coordinates_and_arrays_of_letters_describe_rows_and_columns(cli):
    def letters(*texts):
        return np.array([text.encode() for text in texts], "S8").view("S1").reshape(-1, 8)

    with netCDF4.Dataset("a.nc", "w") as file:
        for name, length in [("station", 2), ("gas", 3), ("letter", 8)]:
            file.createDimension(name, length)
        file.createVariable("land", "S1", ("station", "letter"))[:] = letters("CH", "CH")
        file.createVariable("town", "S1", ("station", "letter"))[:] = letters("Zürich", "Lausanne")
        file.createVariable("gas", "S1", ("gas", "letter"))[:] = letters("NO2", "O3  ", "CO")
        file.createVariable("lat", "f4", "station")[:] = [47.5, 46.5]
        variable = file.createVariable("v", "f4", ("station", "gas"))
        variable.coordinates = "land lat town absent"
        variable[:] = 1
    seen = cli.preview("a.nc", "--dataset", "v")
    assert (seen.row_names, seen["column_names"]) == (["Zürich", "Lausanne"], ["NO2", "O3", "CO"])
    assert (seen.annotations["land"], seen.annotations["lat"]) == (["CH", "CH"], [47.5, 46.5])


def test_the_dimension_of_a_table_names_its_rows(cli):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("time", 3)
        for name, values in [("time", [10, 20, 40]), ("t", [1, 2, 3]), ("p", [4, 5, 6])]:
            file.createVariable(name, "f8", "time")[:] = values
    seen = cli.preview("a.nc")
    assert (seen["column_names"], seen.row_names) == (["t", "p"], [10, 20, 40])
    named = cli.preview("a.nc", "--dataset", "time", "--dataset", "t")
    assert named["column_names"] == ["time", "t"]


@pytest.mark.parametrize(
    ("stored", "attributes", "expected"),
    [
        (np.int8([1, -1, -56]), {"valid_range": np.int16([0, 255])}, [1, 255, 200]),
        (np.int8([1, -1, -56]), {"valid_min": np.int8(0), "valid_max": np.int8(-2)}, [1, NAN, 200]),
        (np.int8([1, -1, 101]), {"valid_range": np.int8([0, 100])}, [1, NAN, NAN]),
        (np.int8([1, -1, -127]), {"_Unsigned": "TRUE"}, [1, 255, 129]),
        (np.uint8([1, 255, 128]), {"_Unsigned": "false"}, [1, -1, -128]),
        # Limits of the packed type are packed, and floats are not.
        (np.int16([1, 4, 6]), {"valid_max": np.int16(4), "scale_factor": 0.5}, [0.5, 2, NAN]),
        (np.int16([1, 4, 6]), {"valid_range": [1.0, 3.0], "scale_factor": 0.5}, [NAN, 2, 3]),
        (np.int16([1, 4, 6]), {"valid_min": -2.0, "scale_factor": -0.5}, [-0.5, -2, NAN]),
    ],
)
def test_signs_and_ranges_follow_cf(cli, stored, attributes, expected):
    write_variable(stored, **attributes)
    assert_array_equal(cli.preview("a.nc").values[:, 0], expected)
