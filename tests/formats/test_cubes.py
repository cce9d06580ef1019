"""NeXus, HyperSpy, and plain cubes with their wavelengths beside them."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

CUBE = np.arange(30.0).reshape(2, 5, 3)
SPECTRA = np.moveaxis(CUBE, 1, -1).reshape(6, 5)
ENERGIES = [1.0, 2.0, 4.0, 8.0, 16.0]


def group(parent, name, /, **attributes):
    made = parent.create_group(name)
    made.attrs.update(attributes)
    return made


def field(parent, name, values, **attributes):
    parent.create_dataset(name, data=values).attrs.update(attributes)


def nxdata(file, name="data", **attributes):
    entry = file["entry"] if "entry" in file else group(file, "entry", NX_class="NXentry")
    return group(entry, name, NX_class="NXdata", **attributes)


def spectral(shown):
    axis = shown["axes"][shown["feature_axis"]]
    return axis["name"], axis["unit"], axis["values"]


def test_nexus_follows_default_signal_and_axes(cli):
    with h5py.File("a.nxs", "w") as file:
        nxdata(file, "big", signal="counts")["counts"] = np.ones((9, 9, 9))
        data = nxdata(file, "map", signal="counts", axes=["y", "energy", "."])
        file["entry/instrument/detector/data"] = CUBE
        data["counts"] = h5py.SoftLink("/entry/instrument/detector/data")
        field(data, "energy", ENERGIES, units="keV")
        field(data, "y", [0.5, 1.5], units="mm")
        file.attrs["default"] = "entry"
        file["entry"].attrs["default"] = "map"
    for choice in [(), ("--dataset", "/entry/map/counts")]:
        shown = cli.preview("a.nxs", *choice)
        assert_array_equal(shown.values, SPECTRA)
        assert spectral(shown) == ("energy", "keV", ENERGIES)
        assert shown["axes"][0]["values"] == [0.5, 1.5]
        assert shown["subject"] == "spectra"
    assert_array_equal(cli.preview("a.nxs", "--feature-axis", 2).values, CUBE.reshape(10, 3))


@pytest.mark.parametrize(
    ("on_group", "on_signal", "on_axis"),
    [
        ({"signal": "counts", "axes": "e", "e_indices": 1}, {}, {}),
        ({"signal": np.array([b"counts"]), "e_indices": [1]}, {}, {}),
        ({"signal": "counts", "axes": ".:e:."}, {}, {}),
        ({}, {"signal": "1", "axes": "[., e, .]"}, {}),
        ({}, {"signal": 1}, {"axis": 2}),
    ],
)
def test_nexus_axes_old_and_new_with_bin_edges(cli, on_group, on_signal, on_axis):
    with h5py.File("a.nxs", "w") as file:
        data = nxdata(file, **on_group)
        field(data, "counts", CUBE, **on_signal)
        field(data, "e", [0, 2, 4, 8, 16, 32], units="eV", **on_axis)
    shown = cli.preview("a.nxs")
    assert_array_equal(shown.values, SPECTRA)
    assert spectral(shown) == ("e", "eV", [1, 3, 6, 12, 24])


@pytest.mark.parametrize(
    "name", ["Wavelength", "wavenumbers", "channel", "mass", "2theta", "two_theta", "kineticEnergy"]
)
def test_the_spectral_axis_is_found_by_its_name(cli, name):
    with h5py.File("a.nxs", "w") as file:
        data = nxdata(file, signal="data", axes=["y", name, "x"])
        data.update({"data": CUBE, name: ENERGIES, "y": [0, 1], "x": [0, 1, 2]})
    assert_array_equal(cli.preview("a.nxs").values, SPECTRA)


def test_nexus_faults_are_named(cli):
    with h5py.File("a.nxs", "w") as file:
        nxdata(file, "lost", signal="data")["data"] = h5py.ExternalLink("frames.h5", "/data")
        data = nxdata(file, "odd", signal="data", axes=[".", ".", "energy"])
        data.update({"data": CUBE, "energy": np.arange(9)})
    assert "no one obvious" in cli.error("preview", "a.nxs")
    assert "frames.h5:/data" in cli.error("preview", "a.nxs", "--dataset", "/entry/lost")
    done = cli.run("preview", "a.nxs", "--dataset", "/entry/odd")
    assert "energy has 9 values for 3 positions" in done.stderr


def hyperspy(file, data, *axes):
    file.attrs.update(file_format="HyperSpy", file_format_version="3.3")
    signal = file.create_group("Experiments/map")
    signal["data"] = data
    signal["original_metadata/table"] = np.ones((40, 40))
    return [group(signal, f"axis-{index}", **axis) for index, axis in enumerate(axes)]


NAVIGATION = {"navigate": True, "name": "_None_", "units": "nm", "offset": 1.0, "scale": 0.5}
SIGNAL = {"navigate": False, "name": "Loss", "units": "eV"}


@pytest.mark.parametrize("kind", ["uniform", "listed", "functional"])
def test_hyperspy_axes(cli, kind):
    with h5py.File("a.hspy", "w") as file:
        _, axis, _ = hyperspy(file, CUBE, NAVIGATION, SIGNAL, NAVIGATION)
        if kind == "uniform":
            axis.attrs.update(offset=-2.0, scale=0.25)
            expected = -2 + 0.25 * np.arange(5)
        elif kind == "listed":
            axis["axis"] = expected = ENERGIES
        else:
            axis.attrs.update(expression="-a / x**2 + sqrt(b) * (1.5e1 - x)", a=100, b=4.0)
            group(axis, "x", offset=1.0, scale=2.0)
            x = 1 + 2.0 * np.arange(5)
            expected = -100 / x**2 + 2 * (15 - x)
    shown = cli.preview("a.hspy")
    assert_array_equal(shown.values, SPECTRA)
    assert spectral(shown)[:2] == ("Loss", "eV")
    assert_allclose(spectral(shown)[2], expected)
    assert shown["axes"][0] == {"name": None, "unit": "nm", "length": 2, "values": [1, 1.5]}


def test_a_formula_that_cannot_be_worked_out_only_costs_the_axis_values(cli):
    with h5py.File("a.hspy", "w") as file:
        hyperspy(file, CUBE, NAVIGATION, NAVIGATION, SIGNAL | {"expression": "zeta(x)"})
    assert spectral(cli.preview("a.hspy")) == ("Loss", "eV", None)
    assert "zeta(x)" in cli.run("preview", "a.hspy").stderr


def test_hyperspy_images_are_one_row_each(cli):
    data = np.arange(120.0).reshape(2, 3, 4, 5)
    with h5py.File("a.hspy", "w") as file:
        hyperspy(file, data, NAVIGATION, NAVIGATION, SIGNAL, SIGNAL)
    shown = cli.preview("a.hspy")
    assert_array_equal(shown.values, data.reshape(6, 20))
    assert [axis["length"] for axis in shown["axes"]] == [2, 3, 20]
    assert_array_equal(cli.preview("a.hspy", "--feature-axis", 0).values, data.reshape(2, 60).T)


@pytest.mark.parametrize("where", ["dataset", "attribute", "group attribute"])
def test_wavelengths_beside_a_cube_are_its_spectral_axis(cli, where):
    with h5py.File("a.h5", "w") as file:
        file["scan/cube"] = CUBE
        if where == "dataset":
            field(file["scan"], "wavelengths", ENERGIES, units="nm")
        else:
            holder = file["scan/cube" if where == "attribute" else "scan"]
            holder.attrs.update(wavelengths=ENERGIES, wavelengths_units="nm")
    shown = cli.preview("a.h5")
    assert_array_equal(shown.values, SPECTRA)
    assert spectral(shown) == ("wavelengths", "nm", ENERGIES)


@pytest.mark.parametrize(
    ("shape", "name", "values"),
    [
        ((5, 5, 3), "wavelength", ENERGIES),
        ((5, 3), "energy", ENERGIES),
        ((5, 2, 3), "energies", [3, 1, 4, 1, 5]),
    ],
)
def test_a_doubtful_neighbour_turns_nothing(cli, shape, name, values):
    with h5py.File("a.h5", "w") as file:
        file.update({"data": np.ones(shape), name: values})
    assert cli.preview("a.h5", "--dataset", "data").values.shape[1] == 3


@pytest.mark.parametrize("prefix", ["counts_", ""])
@pytest.mark.parametrize("shape", [(), (1,), (3,), (5, 3), (2, 1, 1), (2,), (2, 5, 3)])
def test_nexus_scales_by_pixel_image_or_value(cli, prefix, shape):
    term = 1.5 + np.arange(np.prod(shape)).reshape(shape)
    with h5py.File("a.nxs", "w") as file:
        data = nxdata(file, signal="counts", axes=[".", "energy", "."])
        data.update({"counts": CUBE.astype("i2"), "energy": ENERGIES})
        data.update({prefix + "offset": -term, prefix + "scaling_factor": 2 * term})
        data["energy_scaling_factor"] = [1, 1, 1, 2, 2]
    term = term.reshape(2, 1, 1) if shape == (2,) else term
    expected = (CUBE - term) * 2 * term
    shown = cli.preview("a.nxs")
    assert_array_equal(shown.values, np.moveaxis(expected, 1, -1).reshape(6, 5))
    assert spectral(shown)[2] == [1, 2, 4, 16, 32]
    assert_array_equal(cli.preview("a.nxs", "--feature-axis", 0).values, expected.reshape(2, 15).T)


def test_nexus_scaling_that_does_not_fit_is_refused(cli):
    with h5py.File("a.nxs", "w") as file:
        nxdata(file, signal="counts").update(counts=CUBE, counts_scaling_factor=np.ones(7))
    assert "counts_scaling_factor" in cli.error("preview", "a.nxs")
