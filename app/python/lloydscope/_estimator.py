"""What an estimator inherits: scikit-learn's classes if it is installed, and else the least."""

import importlib.util
import inspect
import warnings
from typing import TYPE_CHECKING, Any, Self


class PlainEstimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            if name not in self.get_params():
                raise ValueError(f"There is no parameter {name!r}.")
            setattr(self, name, value)
        return self

    def _note_columns(self, X: Any, reset: bool) -> None:
        """Keeps the names of a data frame's columns, or holds them to those that are kept."""
        names = list(getattr(X, "columns", ()))
        if reset:
            self._fitted_names = names
        elif names and self._fitted_names and names != self._fitted_names:
            raise ValueError("The columns must have the names of the fit, in the same order.")

    def _require_fitted(self) -> None:
        if not hasattr(self, "cluster_centers_"):
            raise ValueError("This estimator is not fitted yet. Call fit() first.")

    def _warn_of_empty_clusters(self, message: str) -> None:
        warnings.warn(message, stacklevel=3)


def has_scikit_learn() -> bool:
    """From version 1.6 on."""
    if importlib.util.find_spec("sklearn") is None:
        return False
    return hasattr(importlib.import_module("sklearn.utils.validation"), "validate_data")


if TYPE_CHECKING or not has_scikit_learn():
    Estimator = PlainEstimator
else:
    from sklearn import base
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import validation

    class Estimator(
        base.ClassNamePrefixFeaturesOutMixin,
        base.TransformerMixin,
        base.ClusterMixin,
        base.BaseEstimator,
    ):
        def __sklearn_tags__(self) -> Any:
            tags = super().__sklearn_tags__()
            tags.input_tags.sparse = True
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
            return tags

        def _note_columns(self, X: Any, reset: bool) -> None:
            validation.validate_data(self, X, reset=reset, skip_check_array=True)

        def _require_fitted(self) -> None:
            validation.check_is_fitted(self, "cluster_centers_")

        def _warn_of_empty_clusters(self, message: str) -> None:
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
