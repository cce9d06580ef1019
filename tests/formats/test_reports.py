"""What the commands print for people."""

import shlex

import h5py
import numpy as np


def test_the_preview_suggests_flags_that_a_shell_takes(cli):
    random = np.random.default_rng(0)
    names = ["id", "owner's mass", "\x1b[2Jwidth"]
    columns = [np.arange(50), random.normal(9, 900, 50), random.normal(size=50)]
    np.save("t.npy", np.rec.fromarrays(columns, names=names))
    text = cli.run("preview", "t.npy").stdout
    assert "50 rows of 3 columns" in text
    assert "owner's mass" in text and "\\x1b[2Jwidth" in text and "\x1b" not in text
    flags = next(line for line in text.splitlines() if line.startswith("Recipe"))[6:]
    report = cli.cluster("t.npy", *shlex.split(flags), k=2)
    assert (report["columns"], report["source_columns"], report["warnings"]) == (2, 3, [])


def test_many_clusters_are_summed_up(cli):
    np.save("pairs.npy", np.tile(np.arange(13.0), 2))
    assert "2 rows each" in cli.run("cluster", "pairs.npy", "-k", 13).stdout
    np.save("uneven.npy", np.append(np.arange(13.0), [0, 0]))
    assert "1 to 3 rows" in cli.run("cluster", "uneven.npy", "-k", 13).stdout


def test_the_option_that_helps_is_a_flag_here_and_is_not_stored(cli):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(500, 2)))
    warnings = cli.cluster("rows.npy", "--max-iterations", 2, "-o", "run.h5", k=9)["warnings"]
    assert warnings[0].endswith("Raise the iteration limit (--max-iterations).")
    with h5py.File("run.h5") as run:
        assert run.attrs["warnings"][0].endswith("Raise the iteration limit.")
    said = cli.error("cluster", "rows.npy", "-k", 2, "--where", "what?", status=2)
    assert "(--where 'lpx<0.03 and total>=500')" in said
