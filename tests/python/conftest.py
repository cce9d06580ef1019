"""Tests the package that Python finds: a build folder's, or an installed wheel's."""

import os

import lloydscope
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def blobs():
    """Row i belongs to the group i % 3."""
    noise = np.random.default_rng(0).normal(size=(600, 6))
    return (noise + 9 * np.eye(6)[np.arange(600) % 3]).astype(np.float32)


@pytest.fixture(scope="session")
def gpu():
    try:
        lloydscope.cluster(np.eye(2, dtype=np.float32), 1, engine="cuda")
    except ValueError as error:
        if os.environ.get("LLOYDSCOPE_REQUIRE_GPU") == "1":
            raise
        pytest.skip(str(error))
