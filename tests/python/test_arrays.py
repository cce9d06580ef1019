"""Arrays of each kind and type, alone and in batches."""

import warnings

import lloydscope
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

BYTES = np.random.default_rng(0).integers(0, 100, (400, 9)) * (np.arange(9) % 3 > 0)


def assert_same_run(found, expected, fetch=np.asarray):
    assert_array_equal(fetch(found.labels), expected.labels)
    assert_array_equal(fetch(found.centroids), expected.centroids)
    assert found.inertia == expected.inertia


def unaligned(rows):
    return np.frombuffer(b" " + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


class Foreign:
    """Speaks DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize(
    "convert",
    [
        lambda rows: rows.astype(np.float16),
        lambda rows: rows.astype(np.uint8),
        lambda rows: rows.astype(np.int8),
        lambda rows: rows.astype(">f4"),
        lambda rows: np.repeat(rows, 2, 1)[:, ::2],
        np.asfortranarray,
        unaligned,
        pd.DataFrame,
        lambda rows: pd.Series(list(rows)),
        sparse.csr_array,
        sparse.coo_matrix,
        lloydscope.Table,
    ],
)
def test_any_form_gives_the_bits_of_float32(convert):
    rows = BYTES.astype(np.float32)
    assert_same_run(lloydscope.cluster(convert(rows), 5), lloydscope.cluster(rows, 5))


def test_any_array_that_speaks_dlpack_is_taken():
    rows = BYTES.astype(np.float32)
    assert_same_run(lloydscope.cluster(Foreign(rows[::2]), 5), lloydscope.cluster(rows[::2], 5))


def test_float64_keeps_its_digits():
    rows = 1 + 1e-12 * np.array([[0], [1], [10], [11]])
    result = lloydscope.cluster(rows, 2, init=rows[1:3])
    assert_array_equal(result.labels, [0, 0, 1, 1])
    assert_array_equal(result.centroids, rows.reshape(2, 2).mean(1, keepdims=True))
    assert lloydscope.cluster(BYTES.tolist(), 2).centroids.dtype == np.float64


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([[1.0], [np.nan]], {}, "NaN or Inf"),
        ([[1.0], [1e300]], {}, "too large for float32"),
        ([[1e-60], [3e-60]], {}, "differ by only about 2e-60"),
        (np.ma.masked_equal([[1], [2]], 2), {}, "NaN or Inf"),
        ([1.0, 2.0], {}, "Reshape your data"),
        (np.empty((0, 2)), {}, "0 sample"),
        ([[1j]], {}, "Complex"),
        ([["1"]], {}, "must be numbers"),
        ([[1.0]], {"weights": [1, 2]}, "weights have the shape"),
        ([[1.0], [2.0]], {"weights": [1, -2]}, "weight is negative"),
        (np.zeros(2, "f4,f4"), {}, "must be numbers"),
        (pd.DataFrame({"id": [1], "text": [[0.5, 2]]}), {}, "'text' holds vectors"),
        ([[1.0]], {"weights": "mass"}, "column of weights in the recipe"),
        ([[1.0, 2.0]], {"weights": [1], "recipe": {"weights": "0"}}, "Choose one"),
        ([[1.0]], {"recipe": ["log1p", "logp"]}, "'logp'"),
        ([[1.0]], {"sead": 1}, "no option 'sead'"),
        ([[1.0]], {"recipe": "logp"}, "logp"),
        ([[1.0]], {"quick": True, "refine": True}, r"quick run \(quick\)"),
    ],
)
def test_bad_input_is_a_value_error_with_its_cause(rows, options, cause):
    with pytest.raises(ValueError, match=cause):
        lloydscope.cluster(rows, 1, **options)


def test_k_has_no_default(blobs):
    with pytest.raises(ValueError, match="'k' takes a whole number"):
        lloydscope.cluster(blobs, None)


def test_a_sparse_matrix_that_cannot_be_dense_is_told_of_recipes():
    with pytest.raises(MemoryError, match="recipe='pca:50'"):
        lloydscope.cluster(sparse.csr_array((10**6, 2 * 10**9)), 2)


def test_a_recipe_leaves_out_rows_with_gaps(blobs):
    blobs[4, 2] = np.nan
    with pytest.warns(lloydscope.LloydscopeWarning, match="1 of 600 rows"):
        result = lloydscope.cluster(blobs, 3, recipe="standardize")
    with pytest.warns(lloydscope.LloydscopeWarning, match="1 of 600 rows"):
        indices, distances = lloydscope.neighbours(blobs, 2, recipe="none")
    assert result.labels[4] == -1 and result.counts.sum() == 599
    assert_array_equal(indices[4], [-1, -1])
    assert distances[5, 0] == pytest.approx(np.linalg.norm(blobs[5] - blobs[indices[5, 0]]))


def test_advice_on_a_recipe_can_be_typed_as_it_stands():
    rows = [[1, np.nan], [np.nan, 2], [np.nan, 4], [3, 3]]
    with pytest.warns(lloydscope.LloydscopeWarning, match="recipe={'missing': 'mean'}"):
        lloydscope.cluster(rows, 1, recipe="none")
    with warnings.catch_warnings(action="ignore"):
        assert lloydscope.cluster(rows, 1, recipe={"missing": "mean"}).counts[0] == 4


def hard_problems(columns):
    """With ties, an empty cluster, far magnitudes, and more rows than a round of the kernel."""
    random = np.random.default_rng(columns)
    problems = [random.normal(size=(rows, columns)) for rows in (4, 33, 232, 513, 1300)]
    problems += [random.integers(0, 3, (90, columns)), problems[1][[0, 0, *range(33)]]]
    problems += [problems[2] * scale for scale in (1e-38, 1e30, np.logspace(0, -9, columns))]
    problems += [
        problems[2] + 1e4,
        problems[2] * np.logspace(0, -30, 232)[:, None],
        0 * problems[1],
    ]
    return [problem.astype(np.float32) for problem in problems]


def assert_batch_is_each_alone(problems, convert, fetch, init, **options):
    batch = lloydscope.cluster_batch(
        [convert(problem) for problem in problems], 4, init=init, **options
    )
    for place, problem in enumerate(problems):
        start = init if isinstance(init, str) else fetch(init)[place]
        alone = lloydscope.cluster(problem, 4, init=start, **options)
        assert_array_equal(fetch(batch.labels[place]), alone.labels)
        assert_array_equal(fetch(batch.centroids[place]), alone.centroids)
        assert (batch.inertia[place], batch.iterations[place]) == (alone.inertia, alone.iterations)
    return batch


@pytest.mark.filterwarnings("ignore::lloydscope.LloydscopeWarning")
@pytest.mark.parametrize("init", ["auto", "kmeans++", "given"])
def test_a_batch_has_the_bits_of_separate_runs(init):
    problems = hard_problems(5)
    seeds = np.stack([problem[-4:] for problem in problems])
    assert_batch_is_each_alone(problems, np.asarray, np.asarray, seeds if init == "given" else init)


def test_a_batch_names_the_problem_that_is_too_small_to_tell_apart():
    with pytest.raises(ValueError, match="Problem 1 .* differ by only about 2e-60"):
        lloydscope.cluster_batch(np.array([[[1.0], [3.0]], [[1e-60], [3e-60]]]), 2)


def test_a_batch_keeps_its_shape(blobs):
    stacked = lloydscope.cluster_batch(blobs.reshape(4, 150, 6), 3, init="first")
    assert_array_equal(stacked.labels, np.arange(600).reshape(4, 150) % 3)
    ragged = lloydscope.cluster_batch(blobs, 3, lengths=[30, 570], init="first")
    assert_array_equal(ragged.labels, np.arange(600) % 3)
    assert ragged.centroids.shape == (2, 3, 6)
    listed = lloydscope.cluster_batch([sparse.csr_array(blobs[:30]), blobs[30:]], 3, init="first")
    assert_array_equal(listed.centroids, ragged.centroids)
    with pytest.raises(ValueError, match="Problem 1 cannot be clustered. K = 3 is more"):
        lloydscope.cluster_batch(blobs, 3, lengths=[598, 2])
    with pytest.raises(ValueError, match="do not add up"):
        lloydscope.cluster_batch(blobs, 3, lengths=[700, -100])


@pytest.fixture(params=["torch on the host", "jax on the host", "torch", "cupy", "jax"])
def library(request, monkeypatch):
    """A function that makes its array of NumPy's and a type's name, and one for the way back."""
    name, is_on_host = request.param.split()[0], "host" in request.param
    if not is_on_host:
        request.getfixturevalue("gpu")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = pytest.importorskip(name)

    def convert(array, dtype):
        if name == "torch":
            return module.as_tensor(array).to(
                "cpu" if is_on_host else "cuda", getattr(module, dtype)
            )
        if name == "jax":
            return module.device_put(
                array, module.devices("cpu" if is_on_host else "gpu")[0]
            ).astype(dtype)
        return module.asarray(array, "float16" if dtype == "bfloat16" else dtype)

    return convert, lambda array: np.array(array.tolist())


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "uint8", "int8", "int32"])
def test_results_come_back_where_the_rows_are(library, dtype):
    convert, fetch = library
    rows = convert(np.repeat(BYTES, 2, 1), dtype)[:, ::2]
    expected = lloydscope.cluster(BYTES.astype("float64" if dtype == "int32" else "float32"), 5)
    fit = lloydscope.KMeans(5, random_state=0).fit(rows)
    batch = lloydscope.cluster_batch(rows[None], 5)
    assert fit.inertia_ == expected.inertia
    for labels in fit.labels_, fit.predict(rows), fit.transform(rows).argmin(1), batch.labels[0]:
        assert type(labels) is type(rows) and labels.device == rows.device
        assert_array_equal(fetch(labels), expected.labels)
    assert_array_equal(fetch(lloydscope.neighbours(rows, 3)[0]), lloydscope.neighbours(BYTES, 3)[0])


def test_work_that_is_queued_on_a_stream_comes_first(gpu, blobs):
    torch = pytest.importorskip("torch")
    given = torch.as_tensor(blobs).cuda()
    rows = torch.zeros_like(given, requires_grad=True)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), torch.no_grad():
        torch.cuda._sleep(500_000_000)
        rows.copy_(given)
        result = lloydscope.cluster(rows, 3)
    assert result.engine == "cuda"
    assert_same_run(result, lloydscope.cluster(blobs, 3), lambda tensor: tensor.cpu())


@pytest.mark.filterwarnings("ignore::lloydscope.LloydscopeWarning")
@pytest.mark.parametrize("columns", [1, 3, 4, 10, 40, 128, 401])
@pytest.mark.parametrize(
    "options",
    [{}, {"tolerance": -1, "max_iterations": 20}, {"tolerance": 0.1}, {"max_iterations": 1}],
    ids=str,
)
def test_a_batch_on_the_gpu_has_the_bits_of_separate_runs(gpu, columns, options):
    torch = pytest.importorskip("torch")
    problems = hard_problems(columns)
    seeds = torch.as_tensor(np.stack([problem[-4:] for problem in problems])).cuda()
    ways = (lambda array: torch.as_tensor(array).cuda()), (lambda tensor: tensor.cpu().numpy())
    for init in "first", seeds:
        assert assert_batch_is_each_alone(problems, *ways, init, **options).centroids.is_cuda
    halves = [problem.astype(np.float16) for problem in problems[:7]]
    assert_batch_is_each_alone(halves, *ways, "first", **options)
    problems[3][7, 0] = np.inf
    with pytest.raises(ValueError, match="Problem 3 .* NaN or Inf"):
        lloydscope.cluster_batch([ways[0](problem) for problem in problems], 4, init="first")


def test_a_batch_on_the_gpu_leaves_alone_the_results_that_are_held(gpu, blobs):
    torch = pytest.importorskip("torch")
    problems = torch.as_tensor(blobs).cuda().reshape(4, 1, 150, 6)
    held = []
    for problem in problems:
        lloydscope.cluster_batch(problem + 1, 3, init="first")
        held.append(lloydscope.cluster_batch(problem, 3, init="first").centroids)
    for problem, centroids in zip(problems.cpu(), held, strict=True):
        expected = lloydscope.cluster(problem[0], 3, init="first").centroids
        assert_array_equal(centroids[0].cpu(), expected)
