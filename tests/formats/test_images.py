"""PNG and JPEG, what all images share, and the label image."""

import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

RANDOM = np.random.default_rng(0)
RGB = RANDOM.integers(0, 256, (9, 13, 3), "u1")
COLOURS = ["red", "green", "blue"]


def pixels(array):
    array = np.asarray(array)
    return array.reshape(array.shape[0] * array.shape[1], -1)


def names(shown):
    return shown["column_names"]


def axes(shown):
    return [(axis["name"], axis["length"]) for axis in shown["axes"]]


def stored(file, path="labels"):
    with h5py.File(file) as run:
        return run[path][:]


def write_png(name, width, height, bits, colour, lines, interlace=0):
    """For what Pillow does not write."""

    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, bits, colour, 0, 0, interlace)
    data = zlib.compress(b"".join(b"\0" + line.tobytes() for line in lines))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


@pytest.mark.parametrize(
    ("name", "mode", "options", "seen"),
    [
        ("a.png", "RGB", {}, "RGB"),
        ("a.png", "L", {}, "L"),
        ("a.png", "1", {}, "L"),
        ("a.png", "P", {}, "RGB"),
        ("a.png", "P", {"bits": 2}, "RGB"),
        ("a.jpg", "RGB", {}, "RGB"),
        ("a.jpg", "RGB", {"progressive": True, "subsampling": 0}, "RGB"),
        ("a.jpg", "L", {}, "L"),
        ("a.jpg", "CMYK", {}, "RGB"),
    ],
)
def test_a_picture_opens_as_pillow_shows_it(cli, name, mode, options, seen):
    picture = Image.fromarray(RGB)
    if mode == "CMYK":
        picture = Image.fromarray(np.dstack([RGB, RGB[::-1, :, 0]]), mode)
    (picture.quantize(4) if mode == "P" else picture.convert(mode)).save(name, **options)
    shown = cli.preview(name)
    assert_array_equal(shown.values, pixels(Image.open(name).convert(seen)))
    assert names(shown) == (COLOURS if seen == "RGB" else ["grey"])
    assert axes(shown) == [("y", 9), ("x", 13), ("channel", len(seen))]


def test_png_of_16_bits_and_interlaced(cli):
    deep = RANDOM.integers(0, 65536, (9, 13, 3)).astype(">u2")
    passes = (0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)
    lines = [line for y, x, down, on in (*passes, (1, 0, 2, 1)) for line in deep[y::down, x::on]]
    write_png("a.png", 13, 9, 16, 2, lines, interlace=1)
    assert_array_equal(np.asarray(Image.open("a.png")), deep >> 8)
    assert_array_equal(cli.preview("a.png").values, pixels(deep))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_picture_is_turned_upright(cli, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save("a.png", exif=exif)
    Image.fromarray(RGB).save("a.jpg", exif=exif)
    tifffile.imwrite("a.tif", RGB, extratags=[(274, "H", 1, orientation)])
    for name, like in ("a.png", "a.png"), ("a.jpg", "a.jpg"), ("a.tif", "a.png"):
        upright = np.asarray(ImageOps.exif_transpose(Image.open(like)))
        shown = cli.preview(name)
        assert_array_equal(shown.values, pixels(upright))
        assert [length for _, length in axes(shown)] == list(upright.shape)


@pytest.mark.parametrize("alpha", [255, 128, 0])
def test_a_constant_alpha_does_not_matter(cli, alpha):
    Image.fromarray(RGB).save("clean.png")
    Image.fromarray(np.dstack([RGB, np.full((9, 13), alpha, "u1")])).save("a.png")
    for name in "clean", "a":
        run = cli.json("cluster", f"{name}.png", "-k", 4, "-o", f"{name}.h5")
        assert (run["rows"], run["columns"], run["warnings"]) == (117, 3, [])
    assert_array_equal(stored("a.h5"), stored("clean.h5"))
    assert names(cli.preview("a.png")) == [*COLOURS, "alpha"]


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_transparent_pixels_are_left_out(cli, name):
    alpha = RANDOM.choice(np.uint8([0, 9, 255]), (9, 13))
    Image.fromarray(np.dstack([RGB, alpha])).save(name)
    run = cli.json("cluster", name, "-k", 3, "-o", "run.h5")
    assert "transparent" in " ".join(run["warnings"])
    labels = stored("run.h5").reshape(9, 13)
    assert_array_equal(labels < 0, alpha == 0)
    cli.json("export", "run.h5", "-o", "labels.png")
    assert_array_equal(np.asarray(Image.open("labels.png")), labels.astype("u1"))
    assert_array_equal(np.asarray(Image.open("labels.png").convert("RGBA"))[..., 3] > 0, alpha > 0)
    assert cli.json("cluster", name, "-k", 3, "--missing", "keep-fill")["rows_left_out"] == 0


def test_a_photograph_is_clustered_by_its_colours_as_they_are(cli):
    shades = RANDOM.integers(0, 200, (40, 50, 1)) + RANDOM.integers(0, 20, (40, 50, 3))
    shades[:25] = 0
    Image.fromarray(shades.astype("u1")).save("a.png")
    run = cli.json("cluster", "a.png", "-k", 5)
    assert (run["recipe"]["prepare"], run["columns"], run["warnings"]) == ("", 3, [])


@pytest.mark.parametrize("k", [5, 256, 257])
def test_the_label_image_has_each_label(cli, k):
    Image.fromarray(RANDOM.integers(0, 256, (30, 40, 3), "u1")).save("a.png")
    cli.cluster("a.png", "--max-iterations", 2, "-o", "run.h5", k=k)
    Path("a.png").unlink()
    cli.json("export", "run.h5", "-o", "labels.png")
    image = Image.open("labels.png")
    assert_array_equal(np.asarray(image), stored("run.h5").reshape(30, 40))
    if k <= 256:
        assert len(image.convert("RGB").getcolors()) == len(set(stored("run.h5")))


def test_a_run_finds_its_image_again_and_spares_it(cli):
    Path("old").mkdir()
    Image.fromarray(RGB).save("old/a.png")
    assert "a.png" in cli.error("cluster", "old/a.png", "-k", 2, "-o", "old/a.png", "--force")
    cli.cluster("old/a.png", "-o", "old/run.h5", k=2)
    Path("old").rename("new")
    cli.json("export", "new/run.h5", "-o", "rows.h5", "--cluster", 1)
    assert_array_equal(stored("rows.h5", "values"), pixels(RGB)[stored("new/run.h5") == 1])


def test_only_one_plane_becomes_a_png(cli):
    np.save("planes.npy", RANDOM.random((2, 3, 4, 5)))
    assert "several planes" in cli.error("cluster", "planes.npy", "-k", 2, "-o", "a.png")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.png", {}),
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
    ],
)
def test_a_cut_picture_is_refused(cli, name, options):
    Image.fromarray(RANDOM.integers(0, 256, (60, 60, 3), "u1")).save(name, **options)
    whole = Path(name).read_bytes()
    for length in 12, len(whole) * 2 // 3:
        Path(name).write_bytes(whole[:length])
        message = cli.error("cluster", name, "-k", 2)
        assert name in message
        assert "cut short" in message


def test_a_damaged_or_absurd_png_is_refused(cli):
    Image.fromarray(RGB).save("a.png")
    data = bytearray(Path("a.png").read_bytes())
    data[100] ^= 1
    Path("a.png").write_bytes(data)
    assert "damaged" in cli.error("cluster", "a.png", "-k", 2)
    write_png("vast.png", 900_000, 900_000, 8, 2, RGB)
    assert "declares 2,430,000,000,000 values" in cli.error("cluster", "vast.png", "-k", 2)
