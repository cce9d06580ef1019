"""KMeans, beside scikit-learn's."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lloydscope import KMeans, LloydscopeWarning
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster, datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

DIGITS = datasets.load_digits().data + np.random.default_rng(0).uniform(size=(1797, 64))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("init", ["auto", "k-means++"])
def test_it_passes_the_checks_that_scikit_learns_passes(init):
    def passed(estimator):
        checks = check_estimator(estimator, on_fail=None, on_skip=None)
        failures = {
            check["check_name"]: check["exception"]
            for check in checks
            if check["status"] != "passed"
        }
        return {check["check_name"] for check in checks} - failures.keys(), failures

    theirs, _ = passed(cluster.KMeans(2, n_init=2))
    ours, failures = passed(KMeans(2, n_init=2, init=init))
    assert len(theirs) > 40
    assert {name: failures.get(name) for name in theirs - ours} == {}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "limits",
    [{}, {"tol": 0}, {"tol": 0.05}, {"tol": 3.0}, {"max_iter": 1}, {"max_iter": 4}],
    ids=str,
)
def test_a_given_start_ends_as_in_scikit_learn(limits, weighted):
    weights = 1 + np.arange(len(DIGITS)) % 4 if weighted else None
    ours, theirs = (
        kind(10, init=DIGITS[100:110], n_init=1, **limits).fit(DIGITS, sample_weight=weights)
        for kind in (KMeans, cluster.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.n_iter_ == theirs.n_iter_
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=1e-12)
    assert_allclose(ours.inertia_, theirs.inertia_, rtol=1e-12)
    assert_allclose(ours.transform(DIGITS[:50]), theirs.transform(DIGITS[:50]), rtol=1e-9)
    assert_allclose(ours.score(DIGITS[:50]), theirs.score(DIGITS[:50]), rtol=1e-12)


def test_more_starts_keep_the_best():
    fits = [
        KMeans(10, init="random", n_init=count, random_state=1).fit(DIGITS) for count in (1, "auto")
    ]
    assert fits[1].inertia_ < fits[0].inertia_


def test_a_function_chooses_the_start(blobs):
    fit = KMeans(3, init=lambda rows, k, random_state: rows[:k], n_init=1).fit(blobs)
    assert_array_equal(fit.labels_, np.arange(600) % 3)


def test_it_works_in_a_pipeline_and_pickles(blobs):
    frame = pd.DataFrame(blobs, columns=list("abcdef"))
    steps = make_pipeline(StandardScaler(), KMeans(3, random_state=0)).set_output(
        transform="pandas"
    )
    labels = steps.fit_predict(frame)
    assert len(set(zip(labels, np.arange(600) % 3, strict=True))) == 3
    again = pickle.loads(pickle.dumps(steps))
    assert_array_equal(again.predict(frame), labels)
    assert list(again.transform(frame).columns) == ["kmeans0", "kmeans1", "kmeans2"]


def test_a_recipe_prepares_new_rows_too(blobs):
    counts = sparse.csr_array(np.round(np.abs(blobs)))
    fit = KMeans(3, recipe="normalize,log1p,pca:3", random_state=0).fit(counts)
    assert fit.cluster_centers_.shape == (3, 3)
    again = pickle.loads(pickle.dumps(fit))
    assert_array_equal(again.predict(counts[:50].toarray()), fit.labels_[:50])
    assert_array_equal(again.transform(counts).argmin(1), fit.labels_)


def test_the_sample_pickle_predicts_what_it_was_fitted_to():
    """The sample must never be written anew."""
    index = np.arange(300)
    rows = np.column_stack([index, index * index % 101, index % 7]).astype(np.float32)
    fit = pickle.loads(Path(__file__).with_name("estimator-format-1.pickle").read_bytes())
    assert (fit.n_clusters, fit.recipe) == (4, "log1p,standardize,pca:2")
    assert_array_equal(fit.predict(rows), fit.labels_)
    assert fit.score(rows) == -fit.inertia_


def test_a_frame_with_texts_is_predicted_after_a_recipe(blobs):
    frame = pd.DataFrame(blobs, columns=list("abcdef")).assign(kind="x")
    fit = KMeans(3, recipe=["standardize", "pca:2"]).fit(frame)
    assert fit.n_features_in_ == 7
    assert_array_equal(fit.predict(frame), fit.labels_)


@pytest.mark.parametrize("recipe", [None, "none", "standardize"])
def test_centroids_that_the_caller_has_reordered_count(blobs, recipe):
    rows = blobs.astype(float) + 1e9
    fit = KMeans(3, recipe=recipe).fit(rows)
    assert fit.score(rows) == -fit.inertia_
    fit.cluster_centers_ = fit.cluster_centers_[::-1]
    assert_array_equal(fit.predict(rows), 2 - fit.labels_)


@pytest.mark.filterwarnings("ignore::lloydscope.LloydscopeWarning")
def test_a_score_takes_weights_after_a_recipe(blobs):
    blobs[4, 2] = np.nan
    weights = 1 + np.arange(600) % 4
    fit = KMeans(3, recipe="standardize").fit(blobs, sample_weight=weights)
    assert fit.score(blobs, sample_weight=weights) == -fit.inertia_


def test_the_limit_of_iterations_has_scikit_learns_name_and_range(blobs):
    with pytest.warns(LloydscopeWarning, match=r"\(max_iter\)"):
        KMeans(10, max_iter=1, random_state=0).fit(DIGITS)
    assert KMeans(3, init="first", max_iter=np.int32(2**31 - 1)).fit(blobs).n_iter_ == 2


def test_too_few_distinct_rows_give_scikit_learns_warning():
    with pytest.warns(ConvergenceWarning, match="fewer distinct rows"):
        KMeans(3).fit([[0], [0], [1], [1]])


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"n_clusters": 2.5}, "'n_clusters' parameter"),
        ({"tol": -1}, "'tol' parameter"),
        ({"init": "best"}, "'init' parameter"),
        ({"init": np.ones((2, 6))}, "shape of the initial centers"),
        ({"engine": "tpu"}, "takes auto, cuda"),
        ({"n_clusters": 601}, "n_samples=600"),
    ],
)
def test_a_bad_parameter_is_named(blobs, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        KMeans(**parameters).fit(blobs)


def test_it_needs_only_numpy():
    script = """if True:
        import pickle, sys
        sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "matplotlib"]))
        import lloydscope
        fit = lloydscope.KMeans().set_params(n_clusters=2).fit([[0], [2], [10]])
        assert fit.result_._repr_png_() is None
        print(fit.inertia_, len(set(pickle.loads(pickle.dumps(fit)).predict([[1], [9]]))))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2.0 2\n"
