"""Choosing rows and columns, the preparation steps and the warnings."""

import anndata
import h5py
import numpy as np
import pytest
import scipy.sparse

USUAL = "normalize,log1p,top:250,standardize,clip:10,pca:6"


def save(values, name="a.h5"):
    with h5py.File(name, "w") as file:
        file["X"] = values
    return name


def save_table(**columns):
    columns = {name: np.asarray(values) for name, values in columns.items()}
    rows = np.rec.fromarrays(list(columns.values()), [(n, v.dtype) for n, v in columns.items()])
    return save(rows, "table.h5")


def save_cells(values, name="cells.h5ad"):
    anndata.AnnData(values).write_h5ad(name)
    return name


def prepared(cli, file, *options):
    """The matrix that is clustered: each row is its own seed."""
    first = cli.cluster(file, *options)
    rows = first["rows"] - first["rows_left_out"]
    cli.cluster(file, *options, "--init", "first", "--max-iterations", 1, "-o", "all.h5", k=rows)
    with h5py.File("all.h5") as run:
        return run["centroids"][:]


def kept_rows(cli, file, *options):
    cli.cluster(file, *options, "-o", "kept.h5")
    with h5py.File("kept.h5") as run:
        return np.flatnonzero(run["labels"][:] >= 0).tolist()


def counts(rows=300, genes=600, types=8, depth=0.5, level=0.1):
    random = np.random.default_rng(1)
    profiles = random.lognormal(0, 1.2, genes) * random.lognormal(0, 0.7, (types, genes))
    profiles *= level / profiles.mean(axis=1, keepdims=True)
    rates = profiles[np.arange(rows) % types] * random.lognormal(0, depth, (rows, 1))
    return random.poisson(rates).astype("f4")


def by_numpy(x, steps):
    x = x.astype(float)
    for step in steps.split(","):
        name, _, number = step.partition(":")
        if name == "normalize":
            totals = x.sum(axis=1, keepdims=True)
            x = x / np.where(totals > 0, totals, 1) * np.median(totals[totals > 0])
        elif name == "unit":
            x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300)
        elif name == "top":
            x = x[:, np.sort(np.argsort(-x.var(axis=0), kind="stable")[: int(number)])]
        elif name == "standardize":
            x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        elif name == "clip":
            x = x.clip(-float(number), float(number))
        elif name == "pca":
            x = x - x.mean(axis=0)
            axes = np.linalg.svd(x, full_matrices=False)[2][: int(number)]
            x = x @ (axes * np.sign(axes[range(len(axes)), abs(axes).argmax(axis=1)])[:, None]).T
        else:
            x = getattr(np, name)(x)
    return x


@pytest.mark.parametrize(
    "steps",
    [
        "normalize",
        "log1p,unit",
        "log1p,normalize,top:70,standardize,clip:2.5",
        "standardize,unit",
        "pca:10",
        "normalize,log1p,pca:40",
        "top:100,pca:20,standardize,pca:20,unit,clip:1,top:1000",
        USUAL,
    ],
)
def test_steps_agree_with_numpy(cli, steps):
    x = counts()
    x[7] = x[:, 11] = 0
    found = prepared(cli, save_cells(scipy.sparse.csr_matrix(x)), "--prepare", steps)
    expected = by_numpy(x, steps)
    if steps.count("pca") == 2:  # Equal variances leave the second PCA free to turn.
        found, expected = found @ found.T, expected @ expected.T
    slack = 2e-3 if "pca" in steps else 1e-6
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=slack * expected.std())


@pytest.mark.parametrize("columns", [30, 400])
def test_dense_components_agree_with_numpy(cli, columns):
    random = np.random.default_rng(2)
    x = random.normal(size=(150, columns)) * np.geomspace(1e3, 1e-2, columns) + 1e9
    expected = by_numpy(x - 1e9, "pca:12")
    found = prepared(cli, save(x), "--prepare", "pca:12")
    assert (abs(found - expected).max(axis=0) < 1e-4 * expected.std(axis=0)).all()


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--prepare", USUAL],
        ["--prepare", "pca:8", "--missing", "mean"],
        ["--prepare", "standardize,unit,log1p", "--where", "total>40", "--columns", "!3:50"],
    ],
)
def test_dense_csr_and_csc_give_the_same_bits(cli, options):
    x = counts()
    x[5, 2] = np.nan
    x[x[:, 0] == 0, 0] = -0.0
    hashes = set()
    stores = np.array, np.float64, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix
    for threads, store in enumerate(stores, 1):
        cli.cluster(save_cells(store(x)), *options, "--threads", threads, "-o", "run.h5")
        with h5py.File("run.h5") as run:
            hashes.add(run.attrs["content_hash"])
    assert len(hashes) == 1


def test_standardize_keeps_digits_far_from_zero_and_zeroes_a_constant(cli):
    steps = np.arange(20.0) ** 2
    x = np.column_stack([1.7e12 + steps / 1024, np.full(20, 0.1)])
    found = prepared(cli, save(x), "--prepare", "standardize")
    np.testing.assert_allclose(found[:, 0], (steps - steps.mean()) / steps.std(), atol=2e-3)
    assert found[:, 0].std() == pytest.approx(1, abs=1e-6)
    assert not found[:, 1].any()


def test_a_value_outside_a_domain_names_its_column(cli):
    file = save_table(a=[1.0, 2, 3], mass=[1.0, 0, 5], c=[2.0, 3, -9])
    for steps, words in [
        ("log10", ["'mass'", "holds 0 in row 1", "log1p"]),
        ("log1p", ["'c'", "holds -9 in row 2"]),
        ("normalize", ["'c'", "row 2", "unit"]),
        ("standardize,log10", ["'a'", "after standardize"]),
    ]:
        error = cli.error("cluster", file, "-k", 1, "--prepare", steps)
        assert all(word in error for word in words), error
    sparse = save_cells(scipy.sparse.csr_matrix([[1.0, 0], [2, 3]]))
    assert "holds 0 in row 0" in cli.error("cluster", sparse, "-k", 1, "--prepare", "log10")
    huge = save([[1, 1e300], [2, -1e300]])
    assert "column 1" in cli.error("cluster", huge, "-k", 1, "--prepare", "standardize")


def test_more_components_than_there_are_gives_all(cli):
    report = cli.cluster(save(np.eye(5)[:, :3]), "--prepare", "top:9,pca:50")
    assert report["columns"] == 3
    assert report["inertia"] == pytest.approx(2.4)
    assert "only 3 components" in report["warnings"][0]


def test_gaps_are_dropped_filled_or_refused(cli):
    x = np.array([[1, np.nan, 2], [np.inf, np.nan, 4], [5, np.nan, 9]])
    report = cli.cluster(save(x))
    assert (report["columns"], report["rows_left_out"]) == (2, 1)
    assert "no value" in report["warnings"][0] and "column 1" in report["warnings"][0]
    assert prepared(cli, "a.h5", "--missing", "mean").tolist() == [[1, 2], [3, 4], [5, 9]]
    assert "row 1" in cli.error("cluster", "a.h5", "-k", 1, "--missing", "error")
    assert cli.cluster("a.h5", "--missing", "error", "--columns", "1:")["columns"] == 1
    assert "holds no value" in cli.error("cluster", "a.h5", "-k", 1, "--columns", "1")

    save(np.where(np.eye(3), np.nan, 1))
    assert "--missing mean" in cli.error("cluster", "a.h5", "-k", 1)
    assert [offer["value"] for offer in cli.preview("a.h5")["offers"]] == ["mean"]


def test_columns_are_chosen_by_name_number_and_span(cli):
    names = ["a,b", "0", "chr1:5", "width (cm)", "e"]
    file = save_table(**{name: [float(index)] for index, name in enumerate(names)})
    for text, expected in [
        ('"a,b", e', [0, 4]),
        ("0", [1]),
        ("#0,3", [0, 3]),
        ("chr1:5", [2]),
        ("'chr1:5':e,!width (cm)", [2, 4]),
        ("!2:", [0, 1]),
    ]:
        assert prepared(cli, file, "--columns", text).tolist() == [expected]
    assert "Did you mean 'width (cm)'" in cli.error("cluster", file, "-k", 1, "--columns", "Width")
    assert "0 to 4" in cli.error("cluster", file, "-k", 1, "--columns", "5")


def test_a_range_is_in_the_units_of_the_axis(cli):
    file = save_table(**{str(place): [place] for place in (700.5, 600.0, 450.25, 400.0)})
    assert prepared(cli, file, "--range", "450.25:600").tolist() == [[600, 450.25]]
    assert prepared(cli, file, "--range", "650:").tolist() == [[700.5]]
    assert "400 to 700.5" in cli.error("cluster", file, "-k", 1, "--range", "1:2")


def test_rows_are_chosen_by_column_annotation_and_total(cli):
    file = save_table(
        x=[1.0, 2, 3, 4],
        lpx=np.array([0.01, 0.03, np.nan, 0.05], "f4"),
        key=2**60 + np.arange(4),
        kind=np.array([b"T cell", b"B", b"T cell", b"x and y"]),
    )
    for where, expected in [
        ("lpx<0.03", [0]),
        ("lpx == 0.03", [1]),
        ("lpx!=0.03", [0, 3]),
        (f"key=={2**60 + 2}", [2]),
        ("kind==T cell and total>=2", [2]),
        ("kind=='x and y' or x<3 and kind!=B", [0, 3]),
    ]:
        assert kept_rows(cli, file, "--columns", "x", "--where", where) == expected
    for where, words in [
        ("kind==t cell", "Did you mean 'T cell'"),
        ("lpy<1", "Did you mean 'lpx'"),
        ("kind<B", "no order"),
        ("x<big", "is a number"),
    ]:
        assert words in cli.error("cluster", file, "-k", 1, "--where", where)


def test_a_table_loses_its_identifiers_and_keeps_its_measurements(cli):
    random = np.random.default_rng(3)
    file = save_table(
        n=np.arange(200),
        eventID=np.arange(200) // 7,
        ticket=random.permutation(200) + 5000,
        population=np.sort(random.choice(10**8, 200, replace=False)),
        uv_index=random.integers(0, 11, 200),
        acid=random.integers(0, 50, 200),
        height=random.normal(size=200),
    )
    preview = cli.preview(file)
    assert [each["identifier"] for each in preview["summaries"]] == [True] * 3 + [False] * 4
    recipe = preview["suggested"]
    assert recipe["prepare"] == "standardize"
    report = cli.cluster(file, "--columns", recipe["columns"], "--prepare", "standardize")
    assert (report["columns"], report["warnings"]) == (4, [])
    assert report["inertia"] == pytest.approx(800)

    (warning,) = cli.cluster(file)["warnings"]
    assert "'population'" in warning and "--prepare standardize" in warning
    assert "'population'" in cli.cluster(file, "--prepare", "pca:2")["warnings"][0]
    warning = cli.cluster(file, "--columns", "n,height")["warnings"][0]
    assert "identifier" in warning and "--columns 'n,height,!n'" in warning


def test_the_overview_has_each_columns_figures(cli):
    x = np.array([[0, 2, np.nan], [0, -1, np.nan], [3, np.inf, np.nan], [0, 5, np.nan]])
    preview = cli.preview(save_cells(scipy.sparse.csr_matrix(x)))
    keys = "missing", "minimum", "maximum", "mean", "variance"
    assert [[each[key] for key in keys] for each in preview["summaries"]] == [
        [0, 0, 3, 0.75, 1.6875],
        [1, -1, 5, 2, 6],
        [4, None, None, None, None],
    ]
    assert preview["rows_with_gaps"] == 1


def follows_totals(cli, file, *options, k=4):
    return any("row totals" in each for each in cli.cluster(file, *options, k=k)["warnings"])


def test_clusters_that_follow_the_totals_get_a_warning(cli):
    x = counts(rows=600, genes=200, types=4, depth=0.8, level=3)
    for file in save_cells(x), save(x):
        assert follows_totals(cli, file)
        assert follows_totals(cli, file, "--prepare", "pca:10")
        assert not follows_totals(cli, file, "--prepare", "normalize,log1p")
    random = np.random.default_rng(4)
    shapes = 1 + np.sin(np.linspace(0, 6, 50) + random.integers(0, 2, (500, 1)) / 5)
    for brightness in random.uniform(1, 10, (500, 1)), random.choice([1, 10], (500, 1)):
        assert follows_totals(
            cli, save(shapes * brightness + random.normal(0, 0.1, (500, 50))), k=2
        )


def test_ordinary_clusters_get_no_warning(cli):
    random = np.random.default_rng(5)
    labels = np.arange(400) % 4
    for columns in 2, 8, 40:
        noise = random.normal(size=(400, columns))
        for x in (
            noise + random.uniform(5, 25, (4, columns))[labels],
            noise * np.geomspace(9, 1, columns),
            random.uniform(size=(400, columns)),
        ):
            assert not follows_totals(cli, save(x))
            assert not follows_totals(cli, "a.h5", k=2)
        assert not follows_totals(cli, save(noise + 10 + 10 * labels[:, None]))
    assert not follows_totals(cli, save_cells(counts(types=4, depth=0.05, level=3)))


def test_spectra_of_any_level_get_a_warning_whose_remedy_works(cli):
    random = np.random.default_rng(6)
    shapes = 1 + np.sin(np.linspace(0, 6, 50) + random.integers(0, 2, (20, 25, 1)) / 5)
    brightness = random.uniform(1, 10, (20, 25, 1))
    noise = random.normal(0, 0.1, shapes.shape)
    for cube, step in [
        (1000 + shapes * brightness + noise, "normalize"),
        (shapes * brightness * (brightness > 3) + noise, "unit"),
        (shapes - 80 + 3 * brightness + noise, "unit"),
    ]:
        for options in [], ["--columns", "1:"]:
            (warning,) = cli.cluster(save(cube), *options, k=3)["warnings"]
            assert warning.endswith(f"(--prepare {step}).")
        assert cli.cluster("a.h5", "--prepare", step, k=3)["warnings"] == []
    assert not follows_totals(cli, save(1000 + shapes + noise), k=2)
    assert not follows_totals(cli, save(shapes - 80 + noise), k=2)


def test_integers_beyond_int64_are_compared_as_numbers(cli):
    file = save_table(key=np.array([2**63 + 5, 1, 7, 2**63 + 6, 10], "u8"), x=np.ones(5))
    for where, rows in [
        ("key<5", [1]),
        ("key>=7", [0, 2, 3, 4]),
        ("key==7.0", [2]),
        (f"key=={2**63 + 5}", [0]),
        (f"key>{2**63 + 5}", [3]),
    ]:
        assert kept_rows(cli, file, "--columns", "x", "--where", where) == rows
    assert cli.cluster(file, "--columns", "x", "--where", "key!=5")["warnings"] == []


def test_standardize_gives_no_weight_to_a_component_of_rounding(cli):
    x = np.random.default_rng(7).normal(5, [1, 1e-4], (200, 2))
    report = cli.cluster(save(np.c_[x, x.sum(axis=1)]), "--prepare", "pca:3,standardize")
    assert report["inertia"] == pytest.approx(400)
    assert "0 of PC 3," in report["warnings"][0]


def test_words_that_end_in_id_name_no_identifier(cli):
    values = np.random.default_rng(8).choice(10**6, 40, replace=False)
    preview = cli.preview(save_table(userid=values, amount_paid=values, bid=values))
    assert [each["identifier"] for each in preview["summaries"]] == [True, False, False]


def test_an_axis_names_its_share_of_what_went_into_the_pca(cli):
    values = np.random.default_rng(0).normal(size=(200, 40))
    variances = np.linalg.eigvalsh(np.cov(values.T))
    cli.json("cluster", save(values), "-k", 3, "--prepare", "pca:5", "-o", "run.h5")

    def first_axis(name):
        with h5py.File(name) as run:
            return run["preview"].attrs["axis_names"][0]

    assert first_axis("run.h5") == f"PC 1 ({100 * variances[-1] / variances.sum():.1f} %)"

    # A run file without the total holds a share of the kept components, which is dropped.
    with h5py.File("run.h5", "r+") as run:
        step = run["model/steps/0"]
        del step["total_variance"]
        step.attrs["arrays"] = list(step)
        run["preview"].attrs["axis_names"] = ["PC 1 (23 %)", "PC 2 (21 %)", "PC 3 (20 %)"]
    cli.json("export", "run.h5", "-o", "again.h5")
    assert first_axis("again.h5") == "PC 1"
    cli.json("assign", "a.h5", "--model", "run.h5", "-o", "labels.npy")
    with h5py.File("run.h5") as run:
        assert np.array_equal(np.load("labels.npy"), run["labels"])
