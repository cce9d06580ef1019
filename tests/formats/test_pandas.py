"""What pandas' to_hdf writes, in both of its formats."""

import datetime
import decimal
import os
import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore")
both_formats = pytest.mark.parametrize("form", ["fixed", "table"])


def preview(cli, frame, form, **options):
    frame.to_hdf("frame.h5", key="df", mode="w", format=form, **options)
    seen = cli.preview("frame.h5")
    entry = cli.entries("frame.h5")["/df"]
    assert (entry["rows"], entry["columns"]) == seen.values.shape
    assert (seen["dataset"], seen["layout"]) == ("/df", f"pandas, {form}")
    return seen


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("fixed", {}),
        ("fixed", {"complib": "blosc", "complevel": 5}),
        ("table", {}),
        ("table", {"data_columns": ["größe µ", "city"], "complevel": 5}),
        ("table", {"data_columns": True}),
    ],
)
def test_numeric_columns_come_by_name_in_the_frames_order(cli, form, options):
    columns = {
        "z": [1, 2, 3],
        "city": ["Köln", None, "東京"],
        "größe µ": [0.5, np.nan, 2.5],
        "a": [7, 8, 9],
        "on": [True, False, True],
        "f": np.float32([1, 2, 4]),
    }
    frame = pd.DataFrame(columns, index=pd.Index([10, 20, 30], name="id"))
    seen = preview(cli, frame, form, **options)
    assert seen["column_names"] == ["z", "größe µ", "a", "on", "f"]
    assert_array_equal(seen.values, frame.drop(columns="city").to_numpy(float))
    assert seen.annotations == {"id": [10, 20, 30], "city": ["Köln", None, "東京"]}
    assert seen.row_names == [10, 20, 30]


@both_formats
def test_times_become_iso_text(cli, form):
    times = pd.to_datetime(["1969-12-31 23:59:59.25", None, "2024-02-29"], format="ISO8601")
    columns = {
        "x": [1, 2, 3],
        "when": times,
        "zoned": times.as_unit("ns").tz_localize("Etc/GMT-2"),
        "took": pd.to_timedelta([90_061, None, -1], "s"),
    }
    index = pd.date_range("2020-01-01", periods=3, unit="s")
    seen = preview(cli, pd.DataFrame(columns, index=index), form)
    assert seen["column_names"] == ["x"]
    assert seen.annotations == {
        "index": [f"2020-01-0{day}T00:00:00" for day in (1, 2, 3)],
        "when": ["1969-12-31T23:59:59.25", None, "2024-02-29T00:00:00"],
        "zoned": ["1969-12-31T21:59:59.25Z", None, "2024-02-28T22:00:00Z"],
        "took": ["P1DT1H1M1S", None, "-P0DT0H0M1S"],
    }


@both_formats
def test_a_series_with_periods(cli, form):
    months = pd.period_range("1969-12", periods=2, freq="M")
    seen = preview(cli, pd.Series([1.5, 2], index=months, name="rain"), form)
    assert (seen["column_names"], seen.row_names) == (["rain"], ["1969-12", "1970-01"])
    assert_array_equal(seen.values, [[1.5], [2]])


@both_formats
def test_a_multi_index_names_the_rows(cli, form):
    index = pd.MultiIndex.from_tuples([("b", 2), ("a", 1)], names=["site", "day"])
    seen = preview(cli, pd.DataFrame({5: [1, 2], 3: [0.5, 1.5]}, index=index), form)
    assert seen["column_names"] == ["5", "3"]
    assert seen.annotations == {"index": ["b/2", "a/1"], "site": ["b", "a"], "day": [2, 1]}
    assert_array_equal(seen.values, [[1, 0.5], [2, 1.5]])


@both_formats
def test_a_multi_index_names_the_columns(cli, form):
    frame = pd.DataFrame({("p", "max"): [1], ("p", "mean"): [0.5], ("a", ""): [3]}, index=["r"])
    seen = preview(cli, frame, form)
    assert (seen["column_names"], seen.row_names) == (["p/max", "p/mean", "a"], ["r"])
    assert_array_equal(seen.values, [[1, 0.5, 3]])


@both_formats
def test_dates_as_column_labels(cli, form):
    frame = pd.DataFrame([[1, 0.5]], columns=pd.to_datetime(["2021-05-06", "2020-01-02"]))
    assert preview(cli, frame, form)["column_names"] == [
        "2021-05-06T00:00:00",
        "2020-01-02T00:00:00",
    ]


def test_categories_are_annotations(cli):
    columns = {
        "x": [1, 2, 3],
        "k": pd.Categorical(["b", None, "a"]),
        "n": pd.Categorical([9, 8, 9]),
    }
    seen = preview(cli, pd.DataFrame(columns), "table")
    assert seen["column_names"] == ["x"]
    assert (seen.annotations["k"], seen.annotations["n"]) == (["b", None, "a"], ["9", "8", "9"])


def test_python_objects_are_annotations(cli):
    one = ["a", 2**63, decimal.Decimal("1.50"), datetime.date(2020, 3, 4), np.float32(0.5)]
    two = [None, -300, True, pd.NA, datetime.datetime.fromisoformat("2020-03-04 05:06:07")]
    frame = pd.DataFrame({"one": one, "two": two}, dtype=object).copy()
    frame["x"] = range(5)
    frame["wave"] = 1j
    seen = preview(cli, frame, "fixed")
    assert seen["column_names"] == ["x"]
    assert seen.annotations["one"] == ["a", str(2**63), "1.50", "2020-03-04", "0.5"]
    assert seen.annotations["two"] == [None, "-300", "True", None, "2020-03-04T05:06:07"]
    assert "skipped: 'wave'" in cli.run("preview", "frame.h5").stderr


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


def replace_objects(stored):
    pd.DataFrame({"x": [1, 2], "o": ["a", 1]}).to_hdf("frame.h5", key="df", mode="w")
    with h5py.File("frame.h5", "r+") as file:
        (block,) = [each for each in file["df"].values() if each.dtype == object]
        block[0] = np.frombuffer(stored, "u1")


@pytest.mark.parametrize("protocol", range(6))
def test_pickles_of_every_protocol_are_read_and_never_run(cli, protocol):
    replace_objects(pickle.dumps(np.array([["é\n€"], [MakesFolder()]], object), protocol))
    assert cli.preview("frame.h5").annotations["o"] == ["é\n€", "<posix.mkdir>"]
    assert not Path("made").exists()


@pytest.mark.parametrize("stored", [b"\x80\x04X\xff\xff\xff\x7f.", b"((t0tt.", b"h\x01.", b"N."])
def test_a_damaged_pickle_is_named(cli, stored):
    replace_objects(stored)
    assert "'o'" in cli.error("preview", "frame.h5")


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"a": ["x"]}), "no column of numbers"),
        (pd.DataFrame({"a": np.zeros(0)}), "is empty"),
    ],
)
def test_a_frame_without_numbers(cli, frame, cause):
    frame.to_hdf("frame.h5", key="df")
    assert cause in cli.error("preview", "frame.h5", "--dataset", "df")


def test_objects_that_are_numbers_are_columns(cli):
    columns = {
        "floats": [0.5, None, np.float32(2), 3, 4.5, 6.0],
        "name": list("uvwxyz"),
        "dose": [1, 2, "<5", 4, 5, 2**40],
        "code": ["1", "2", "3", "4", "5", "6"],
    }
    seen = preview(cli, pd.DataFrame(columns, dtype=object), "fixed")
    assert seen["column_names"] == ["floats", "dose"]
    assert_array_equal(seen.values.T, [[0.5, np.nan, 2, 3, 4.5, 6], [1, 2, np.nan, 4, 5, 2**40]])
    assert seen.annotations["code"] == columns["code"]
    assert "'dose' has a gap for 1 cell" in seen["warnings"][0]


@both_formats
def test_missing_text_as_pandas_3_1_marks_it(cli, form):
    texts = ["nan", "_nan_", "b"]
    frame = pd.DataFrame({"x": [1, 2, 3], "word": texts, "plain": texts}, index=texts)
    frame.to_hdf("a.h5", key="df", format=form, data_columns=form == "table" or None)
    with h5py.File("a.h5", "r+") as file:
        if form == "fixed":
            file["df/axis1"].attrs["nan_rep"] = np.bytes_("_nan_")
        else:
            file["df"].attrs["data_col_nan_rep"] = 1
            for name in "index", "word":
                file["df/table"].attrs[name + "_nan_rep"] = np.bytes_("_nan_")
    seen = cli.preview("a.h5")
    assert seen.row_names == ["nan", None, "b"]
    assert seen.annotations["word"] == (texts if form == "fixed" else seen.row_names)
    assert seen.annotations["plain"] == texts


@both_formats
@pytest.mark.parametrize("unit", ["Y", "Q", "M", "2M", "W", "W-WED", "B", "D"])
def test_periods_as_pandas_3_1_stores_them(cli, form, unit):
    periods = pd.period_range("1969-12-25", periods=3, freq=unit)
    frame = pd.DataFrame({"when": periods.asi8, "x": [0.5, 1, 2]})
    frame.to_hdf("a.h5", key="df", format=form, data_columns=form == "table" or None)
    with h5py.File("a.h5", "r+") as file:
        if form == "fixed":
            block = next(
                each for each in file["df"].values() if each.shape == (3, 1) and each.dtype == "i8"
            )
            block.attrs["value_type"] = np.bytes_(str(periods.dtype))
        else:
            file["df/table"].attrs["when_dtype"] = np.bytes_(str(periods.dtype))
    seen = cli.preview("a.h5")
    assert (seen["column_names"], seen.annotations["when"]) == (["x"], list(map(str, periods)))
