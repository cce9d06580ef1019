"""Has the formats' own tools write the seeds in this folder. Run it in the environment `formats`."""

import os
from pathlib import Path

import netCDF4
import numpy as np
import scipy
import tifffile
from PIL import Image

VALUES = np.arange(72, dtype="u1").reshape(4, 6, 3) * 3


def write_pictures() -> None:
    picture = Image.fromarray(VALUES)
    exif = Image.Exif()
    exif[274] = 6
    picture.convert("RGBA").save("picture-alpha.png", exif=exif)
    picture.quantize(4).save("picture-palette.png", bits=2, transparency=1)
    Image.fromarray(VALUES[..., 0].astype("u2")).save("picture-deep.png")
    picture.save("picture-progressive.jpg", progressive=True, exif=exif)
    picture.convert("CMYK").save("picture-cmyk.jpg")


def write_tiff() -> None:
    picture = Image.fromarray(VALUES)
    picture.quantize(4).save("tiff-palette.tif", compression="tiff_lzw")
    picture.convert("1").save("tiff-bits.tif")
    picture.convert("RGBA").save("tiff-alpha.tif", tiffinfo={274: 7})
    picture.convert("YCbCr").save("tiff-jpeg.tif", compression="jpeg")
    stack = VALUES.reshape(2, 2, 3, 6)
    tifffile.imwrite("tiff-imagej.tif", stack, imagej=True, byteorder=">", rowsperstrip=2)
    tifffile.imwrite("tiff-shaped.tif", stack.astype("f4"), photometric="minisblack", bigtiff=True)
    tifffile.imwrite("tiff-ome.tif", stack, photometric="minisblack", ome=True)
    band = '<GDALMetadata><Item sample="0" role="description">B4</Item></GDALMetadata>'
    tifffile.imwrite(
        "tiff-tiles.tif",
        VALUES.astype("i2"),
        photometric="minisblack",
        planarconfig="separate",
        tile=(16, 16),
        compression="zlib",
        extratags=[(42113, "s", 0, "9"), (42112, "s", 0, band)],
    )


def write_classic() -> None:
    sparse = scipy.sparse.csc_array(np.eye(4, 3))
    variables = {"x": VALUES[0] * 0.5, "s": {"a": VALUES, "t": "text"}, "p": sparse}
    for name, compresses in ("plain", False), ("compressed", True):
        scipy.io.savemat(f"classic-{name}.mat", variables, do_compression=compresses)
    for number, kind in (1, "CLASSIC"), (2, "64BIT_OFFSET"), (5, "64BIT_DATA"):
        with netCDF4.Dataset(f"classic-{number}.nc", "w", format="NETCDF3_" + kind) as file:
            for name, length in ("time", None), ("x", 6), ("band", 3):
                file.createDimension(name, length)
            cube = file.createVariable("v", "i2", ("time", "x", "band"), fill_value=9)
            cube[:] = VALUES
            cube.scale_factor = 0.5
            file.createVariable("time", "f8", ("time",))[:] = range(4)
            file.createVariable("x", "S1", ("x", "band"))[:] = VALUES[0].view("S1")


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    write_pictures()
    write_tiff()
    write_classic()
