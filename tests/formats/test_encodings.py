"""Text that is not plain UTF-8."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("windows-1250", "Łódź"),
        ("UTF-16LE", "Łódź"),
        ("UTF-32BE", "Łódź"),
        ("Shift_JIS", "ポ表"),  # Their second bytes are a bar and a backslash.
        ("GBK", "億"),
        ("ISO-2022-JP", "あが"),  # A quote and a comma, between two shifts.
    ],
)
def test_a_named_encoding_is_read_throughout(cli, encoding, word):
    names = [f"{word * 20}{row}" for row in range(7000)]
    lines = [f"name|{word}", *(f"{name}|{row}" for row, name in enumerate(names))]
    Path("a.csv").write_bytes("\r\n".join(lines).encode(encoding))
    seen = cli.preview("a.csv", "--encoding", encoding)
    assert (seen["column_names"], seen.row_names) == ([word], names)
    assert_array_equal(seen.values[:, 0], range(7000))
    assert cli.json("list", "a.csv", "--encoding", encoding)["entries"][0]["rows"] == 7000


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (
            b"n,x\r\n" + b"a,1\r\n" * 70_000 + b"caf\xe9,2\r\n",
            [],
            "line 70,002 is not text in UTF-8",
        ),
        (b"n,x\na,1\n\x81,2\n", ["--encoding", "cp1252"], "line 3 is not text in cp1252"),
        ("n,x\na,1\n".encode("utf-16-le"), [], "line 1 is not text in UTF-8"),
        ("n,x\na,1\n".encode("utf-16")[:-1], [], "line 2 is not text in UTF-16LE"),
        (b"n,x\na,1\n", ["--encoding", "Klingon"], "no encoding 'Klingon'"),
    ],
    ids=range(5),
)
def test_other_bytes_are_refused_with_their_line(cli, content, options, cause):
    Path("a.csv").write_bytes(content)
    message = cli.error("preview", "a.csv", *options)
    assert cause in message and "--encoding" in message


def test_a_mark_outweighs_the_option(cli):
    Path("a.csv").write_text("n,x\nZoë,1\n", encoding="utf-8-sig")
    Path("b.csv").write_text("n,x\nZoé,2\n", encoding="cp1252")
    assert cli.preview("a.csv", "b.csv", "--encoding", "cp1252").row_names == ["Zoë", "Zoé"]


def test_control_characters_in_a_cell_are_text(cli):
    Path("a.csv").write_text("name,x\na\0b,1.5\n\x1b[31mred\x1b[0m,2.5\n")
    seen = cli.preview("a.csv")
    assert seen.row_names == ["a\0b", "\x1b[31mred\x1b[0m"]
    assert_array_equal(seen.values, [[1.5], [2.5]])


def test_texts_in_binary_files_are_never_guessed(cli):
    records = np.array([("Łódź".encode("cp1250"), 1), ("Zoë".encode(), 2)], "S8,f8")
    np.save("a.npy", records)
    with h5py.File("a.h5", "w") as file:
        file["t"] = records
    for name in ("a.npy", "a.h5"):
        assert cli.preview(name).annotations["f0"] == [r"\xA3\xF3d\x9F", "Zoë"]
        assert cli.preview(name, "--encoding", "cp1250").annotations["f0"] == ["Łódź", "Zoë"]
