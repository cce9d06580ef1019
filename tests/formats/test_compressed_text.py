"""Tables in text under gzip and Zstandard."""

import gzip
import io
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from compression import zstd

PACKERS = {"gz": gzip.compress, "zst": zstd.compress}
each_packer = pytest.mark.parametrize("ending", PACKERS)


def table(rows=50):
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, 3)), columns=["x", "y", "größe"])
    frame.insert(0, "name", [f"row {index}" for index in range(rows)])
    return frame


@each_packer
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_packed_table_is_the_plain_one(cli, ending, encoding):
    frame = table(20_000)
    text = frame.to_csv(index=False).encode(encoding)
    # Parallel packers write several members, which need not end with a line.
    Path(f"t.csv.{ending}").write_bytes(PACKERS[ending](text[:777]) + PACKERS[ending](text[777:]))
    preview = cli.preview(f"t.csv.{ending}")
    assert np.array_equal(preview.values, frame.iloc[:, 1:])
    assert preview.row_names == list(frame["name"])
    assert preview["column_names"] == ["x", "y", "größe"]


@each_packer
def test_the_rows_of_a_long_one_are_estimated_and_then_exported_as_typed(cli, ending):
    text = table(150_000).to_csv(index=False)
    Path(f"t.{ending}").write_bytes(PACKERS[ending](text.encode()))
    assert cli.entries(f"t.{ending}")["/"]["rows"] == pytest.approx(150_000, rel=0.1)
    cli.cluster(f"t.{ending}", "-o", "out.csv", "--format", "table")
    lines = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [line.rsplit(",", 1)[0] for line in lines] == text.splitlines()


@each_packer
@pytest.mark.parametrize("kept", [6, 3000, -3])
def test_a_cut_file_is_refused(cli, ending, kept):
    Path("t").write_bytes(PACKERS[ending](table(9000).to_csv().encode())[:kept])
    assert "cut short" in cli.error("cluster", "t", "-k", 2)


def test_a_wrong_checksum_is_noticed(cli):
    packed = bytearray(gzip.compress(table().to_csv().encode()))
    packed[-6] ^= 1
    Path("t.gz").write_bytes(packed)
    assert "damaged" in cli.error("cluster", "t.gz", "-k", 2)


def test_what_is_no_table_is_named(cli):
    array = io.BytesIO()
    np.save(array, np.eye(3))
    Path("a.gz").write_bytes(gzip.compress(array.getvalue()))
    Path("a.zst").write_bytes(zstd.compress(array.getvalue()))
    Path("m.gz").write_bytes(gzip.compress(b"@relation iris\n"))
    table().to_csv("t.csv")
    with tarfile.open("t.tar.gz", "w:gz") as archive:
        archive.add("t.csv")
    causes = {
        "a.gz": "gunzip",
        "a.zst": "unzstd",
        "m.gz": "ARFF",
        "t.tar.gz": "gunzip",
    }
    for name, cause in causes.items():
        assert cause in cli.error("list", name)
