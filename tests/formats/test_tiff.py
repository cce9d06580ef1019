"""TIFF, as tifffile and Pillow write it."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from test_images import COLOURS, axes, names, pixels, stored

RANDOM = np.random.default_rng(0)
BANDS = RANDOM.integers(1, 120, (5, 37, 21))
CUBE = np.moveaxis(BANDS, 0, -1)
GREY = {"photometric": "minisblack"}


def descriptions(*bands):
    """GDAL's tag."""
    items = "".join(
        f'<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>'
        for band, name in enumerate(bands)
    )
    return 42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("u1", {}),
        ("i2", {"byteorder": ">", "rowsperstrip": 4}),
        ("u2", {"byteorder": ">", "compression": "zlib", "predictor": True, "rowsperstrip": 5}),
        ("f2", {"tile": (16, 16)}),
        ("f4", {"bigtiff": True, "compression": "lzma", "tile": (32, 16), "byteorder": ">"}),
        ("f8", {"compression": "zstd"}),
        ("i8", {"truncate": True}),
    ],
)
def test_pages_planes_and_samples_are_bands(cli, kind, options):
    bands = BANDS.astype(kind)
    tifffile.imwrite("pages.tif", bands, **GREY, **options)
    tifffile.imwrite("planes.tif", bands, **GREY, planarconfig="separate", **options)
    tifffile.imwrite("samples.tif", CUBE.astype(kind), **GREY, planarconfig="contig", **options)
    for name, noun in ("pages.tif", "page"), ("planes.tif", "band"), ("samples.tif", "band"):
        shown = cli.preview(name)
        assert_array_equal(shown.values, pixels(CUBE))
        assert names(shown) == [f"{noun} {number}" for number in range(1, 6)]
        assert [axis for axis in axes(shown) if axis[0] in "yx"] == [("y", 37), ("x", 21)]


@pytest.mark.parametrize(
    ("mode", "compression", "seen"),
    [
        ("RGB", "tiff_lzw", "RGB"),
        ("RGB", "jpeg", "RGB"),
        ("L", "packbits", "L"),
        ("1", "group4", "L"),
        ("P", "raw", "RGB"),
        ("CMYK", "raw", "RGB"),
    ],
)
def test_a_picture_opens_as_pillow_shows_it(cli, mode, compression, seen):
    picture = Image.fromarray(CUBE[..., :3].astype("u1")).convert(mode)
    picture.save("a.tif", compression=compression)
    shown = cli.preview("a.tif")
    assert_array_equal(shown.values, pixels(Image.open("a.tif").convert(seen)))
    assert names(shown) == (COLOURS if seen == "RGB" else ["grey"])


def test_a_picture_of_many_strips_gives_the_run_of_its_array(cli):
    picture = Image.fromarray(RANDOM.integers(0, 256, (700, 600, 3), "u1")).quantize(9)
    picture.save("palette.tif", compression="tiff_lzw")
    np.save("a.npy", np.asarray(picture.convert("RGB")))
    tifffile.imwrite("tiles.tif", np.load("a.npy"), tile=(48, 64), compression="zlib")
    for name in "a.npy", "palette.tif", "tiles.tif":
        cli.cluster(name, "-o", name + ".h5")
        assert_array_equal(stored(name + ".h5", "distances"), stored("a.npy.h5", "distances"))


def test_samples_of_12_bits(cli):
    tifffile.imwrite("a.tif", np.uint8([[0xAB, 0xC1, 0x23], [0xFF, 0xF0, 0x01]]), metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as tiff:
        tiff.pages[0].tags["BitsPerSample"].overwrite(12)
        tiff.pages[0].tags["ImageWidth"].overwrite(2)
    assert list(cli.preview("a.tif").values[:, 0]) == [0xABC, 0x123, 0xFFF, 1]


def test_thumbnails_and_pyramids_are_skipped(cli):
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(BANDS[0, :5, :5], subfiletype=1, metadata=None)
        for band in BANDS:
            tiff.write(band, subifds=1, metadata=None)
            tiff.write(band[::2, ::2], subfiletype=1, metadata=None)
    shown = cli.preview("a.tif")
    assert_array_equal(shown.values, pixels(CUBE))
    assert shown["warnings"] == []
    tifffile.imwrite("a.tif", BANDS[0, :9], append=True, metadata=None)
    assert "skipped: 1 of 6" in cli.preview("a.tif")["warnings"][0]


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {"ome": False}])
def test_a_hyperstack_has_its_channels_as_columns(cli, kind):
    stack = RANDOM.integers(0, 999, (2, 4, 3, 6, 7), "u2")
    dyes = ["DAPI", "GFP & co", "Cy5"]
    metadata = {"axes": "TZCYX"} | ({"Channel": {"Name": dyes}} if kind.get("ome") else {})
    tifffile.imwrite("a.tif", stack, **GREY, **kind, metadata=metadata)
    shown = cli.preview("a.tif")
    assert axes(shown) == [("time", 2), ("z", 4), ("channel", 3), ("y", 6), ("x", 7)]
    assert_array_equal(shown.values, np.moveaxis(stack, 2, -1).reshape(-1, 3))
    assert names(shown) == (dyes if kind.get("ome") else ["channel 1", "channel 2", "channel 3"])
    by_time = cli.preview("a.tif", "--feature-axis", "time")
    assert_array_equal(by_time.values, stack.reshape(2, -1).T)


@pytest.mark.parametrize("length", [2.5, 1e300])
def test_a_shape_that_is_not_whole_is_ignored(cli, length):
    note = f'{{"shape": [{length}, 37, 21]}}'
    tifffile.imwrite("a.tif", BANDS[0], description=note, metadata=None)
    assert_array_equal(cli.preview("a.tif").values[:, 0], BANDS[0].ravel())


def test_pages_in_colour_are_planes(cli):
    film = RANDOM.integers(0, 256, (2, 6, 7, 3), "u1")
    tifffile.imwrite("a.tif", film, metadata=None)
    shown = cli.preview("a.tif")
    assert axes(shown) == [("page", 2), ("y", 6), ("x", 7), ("channel", 3)]
    assert_array_equal(shown.values, film.reshape(-1, 3))


def test_imagej_keeps_measurements_under_a_palette(cli):
    palette = RANDOM.integers(0, 65536, (3, 256), "u2")
    tifffile.imwrite("a.tif", BANDS.astype("u1"), imagej=True, colormap=palette)
    assert_array_equal(cli.preview("a.tif").values, pixels(CUBE))


def test_a_cube_with_its_bands_last_gets_a_hint(cli):
    tifffile.imwrite("a.tif", CUBE)
    assert "--feature-axis 2" in cli.preview("a.tif")["warnings"][0]
    assert_array_equal(cli.preview("a.tif", "--feature-axis", 2).values, pixels(CUBE))


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [("i2", "-9999", -9999), ("f2", "-9999", -9999), ("f4", "-3.40282e+38", -3.4028235e38)],
)
def test_gdal_marks_gaps_and_names_bands(cli, kind, text, value):
    cube = CUBE[:32, :16, :2].astype(kind)
    cube[3, 4, 1] = value
    tags = [(42113, "s", 0, text), descriptions("B4", "B8")]
    options = {"planarconfig": "contig", "tile": (16, 16), "shape": cube.shape, "dtype": kind}
    tifffile.imwrite("a.tif", iter([cube[:16], None]), **GREY, **options, extratags=tags)
    expected = cube.astype(float)
    expected[3, 4, 1] = expected[16:] = np.nan
    shown = cli.preview("a.tif")
    assert_array_equal(shown.values, pixels(expected))
    assert names(shown) == ["B4", "B8"]


def test_a_fourth_band_with_a_name_is_no_alpha(cli):
    tags = [descriptions("Red", "Green", "Blue", "NIR")]
    tifffile.imwrite("a.tif", CUBE[..., :4].astype("u1"), extrasamples=[2], extratags=tags)
    assert names(cli.preview("a.tif")) == [*COLOURS, "NIR"]
    assert cli.json("cluster", "a.tif", "-k", 2)["columns"] == 4


def test_no_data_of_zero_spares_a_pure_colour(cli):
    picture = np.uint8([[[0, 0, 0], [200, 200, 0], [1, 2, 3]]])
    tifffile.imwrite("a.tif", picture, extratags=[(42113, "s", 0, "0")])
    assert_array_equal(cli.preview("a.tif").values, [[np.nan] * 3, [200, 200, 0], [1, 2, 3]])


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"compression": "zlib"}])
def test_a_stack_that_lacks_pages_is_refused(cli, options):
    tifffile.imwrite("a.tif", BANDS.astype("u2"), **GREY, **options)
    whole = Path("a.tif").read_bytes()
    Path("a.tif").write_bytes(whole[: len(whole) * 3 // 4])
    assert "cut short" in cli.error("cluster", "a.tif", "-k", 2)


def test_a_lone_thumbnail_beyond_the_file_is_refused(cli):
    tifffile.imwrite("a.tif", BANDS[0], bigtiff=True, subfiletype=1, metadata=None)
    with tifffile.TiffFile("a.tif") as tiff:
        place = tiff.pages[0].tags["StripOffsets"].valueoffset
    data = bytearray(Path("a.tif").read_bytes())
    struct.pack_into("<Q", data, place, 2**63 - 1)
    Path("a.tif").write_bytes(data)
    assert "damaged" in cli.error("cluster", "a.tif", "-k", 2)


def test_what_cannot_be_read_is_named(cli):
    tifffile.imwrite("a.tif", BANDS[0].astype("c8"))
    assert "complex numbers" in cli.error("cluster", "a.tif", "-k", 2)
    tifffile.imwrite("a.tif", BANDS[0], compression="zlib")
    with tifffile.TiffFile("a.tif") as tiff:
        start, tag = tiff.pages[0].dataoffsets[0], tiff.pages[0].tags["Compression"].valueoffset
    data = bytearray(Path("a.tif").read_bytes())
    data[start + 50] ^= 0xFF
    Path("a.tif").write_bytes(data)
    assert "damaged" in cli.error("cluster", "a.tif", "-k", 2)
    struct.pack_into("<H", data, tag, 33003)
    Path("a.tif").write_bytes(data)
    assert "compression" in cli.error("cluster", "a.tif", "-k", 2)
