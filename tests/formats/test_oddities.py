"""Files of the kinds that fuzzing has found trouble with."""

import h5py


def test_named_categories_in_a_group_are_listed_as_they_open(cli):
    kind = h5py.enum_dtype({"low": 0, "high": 1}, "i1")
    with h5py.File("g.h5", "w") as file:
        file["g/mass"] = [1.5, 2.5, 3.5]
        for path in "g/kind", "only/a", "only/b":
            file.create_dataset(path, data=[1, 0, 1], dtype=kind)
        file.create_dataset("g/pair", data=[[0, 1], [1, 1], [1, 0]], dtype=kind)
    entries = cli.entries("g.h5")
    assert (entries["/g"]["columns"], entries["/only"]["columns"]) == (3, 0)
    shown = cli.preview("g.h5", "--dataset", "/g")
    assert shown.values.tolist() == [[1.5, 0, 1], [2.5, 1, 1], [3.5, 1, 0]]
    assert shown.annotations == {"kind": ["high", "low", "high"]}
    assert "it is a group" in cli.error("preview", "g.h5", "--dataset", "/only")
