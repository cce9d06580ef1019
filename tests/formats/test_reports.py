"""What the commands print for people."""

import shlex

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
