"""Takes the arrays of NumPy, PyTorch, CuPy and JAX, and gives results back in their kind."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Any other type becomes float64, as in scikit-learn.
ELEMENT_TYPES = {"float32", "float64", "float16", "bfloat16", "uint8", "int8"}
NUMPY_TYPES = {np.dtype(name) for name in ELEMENT_TYPES - {"bfloat16"}}
CUDA_DEVICES = {2, 13}
DEFAULT_STREAM = 1


def is_a(value: object, module: str, name: str) -> bool:
    """Asks without importing the module."""
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def dense(array: Any) -> Array:
    """Of a sparse matrix, a column of vectors, or whatever NumPy takes."""
    if is_sparse(array):
        try:
            return np.asarray(array.tocsr().toarray())
        except MemoryError as error:
            raise MemoryError(
                f"{error}. A sparse matrix is clustered as a dense one, so reduce it first, as with"
                " recipe='pca:50'."
            ) from None
    values = np.asarray(array)
    if values.dtype == object and values.ndim == 1 and len(values) and is_vector(values[0]):
        return np.array(values.tolist())
    return values


def is_vector(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.dtype.kind in "fiu"
    return isinstance(value, list) and bool(value) and isinstance(value[0], Real)


def is_taken(dtype: object) -> bool:
    name = str(dtype).rpartition(".")[2]
    if name.startswith("complex"):
        raise ValueError("Complex data not supported.")
    return name in ELEMENT_TYPES


class Library:
    """NumPy, whose arrays also stand for lists, pandas and SciPy."""

    def tidy(self, array: Any) -> Any:
        """The same values, row after row in one of the element types. It copies at most once."""
        if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
            array = np.ma.filled(array.astype(np.result_type(array.dtype, np.float32)), np.nan)
        array = dense(array)
        dtype = array.dtype.newbyteorder("=")
        if dtype not in NUMPY_TYPES:
            if dtype.kind in "SUMm" or dtype.names:
                raise ValueError(f"The values must be numbers, and not {dtype}.")
            dtype = np.dtype(np.float32 if is_taken(dtype) else np.float64)
        return np.require(array, dtype, ["C", "A"])

    def lend(self, array: Any) -> object:
        """A tidy array for the core, which waits for all streams of its GPU."""
        return array

    def fetch(self, array: Any) -> Array:
        return dense(array)

    def join(self, arrays: Sequence[Any]) -> Any:
        return np.concatenate(arrays)

    def give(self, result: Any) -> Any:
        """One of the core's arrays, on the device of the caller's."""
        return result


class Torch(Library):
    def __init__(self, example: Any) -> None:
        self.torch, self.device = sys.modules["torch"], example.device

    def tidy(self, array: Any) -> Any:
        array = array.detach()
        if array.layout != self.torch.strided:
            array = array.to_dense()
        if not is_taken(array.dtype):
            return array.to(self.torch.float64, memory_format=self.torch.contiguous_format)
        return array.resolve_neg().contiguous()

    def lend(self, array: Any) -> object:
        return self.torch.utils.dlpack.to_dlpack(array)

    def fetch(self, array: Any) -> Array:
        return np.asarray(array.detach().cpu().double())

    def join(self, arrays: Sequence[Any]) -> Any:
        return self.torch.cat(list(arrays))

    def give(self, result: Any) -> Any:
        return self.torch.from_dlpack(result).to(self.device)


class DLPack(Library):
    """CuPy, JAX, and any library that follows the array API."""

    def __init__(self, example: Any) -> None:
        self.is_cupy = is_a(example, "cupy", "ndarray")
        self.is_on_gpu = example.__dlpack_device__()[0] in CUDA_DEVICES
        self.device = getattr(example, "device", None)
        namespace = getattr(example, "__array_namespace__", None)
        self.xp: Any = sys.modules["cupy"] if self.is_cupy else namespace() if namespace else None

    def selected(self) -> Any:
        return self.device if self.is_cupy else nullcontext()

    def tidy(self, array: Any) -> Any:
        if self.is_cupy:
            with self.selected():
                return self.xp.ascontiguousarray(
                    array, array.dtype if is_taken(array.dtype) else float
                )
        # JAX has no strides, and float64 only where it is switched on.
        is_dense = self.is_on_gpu or is_a(array, "jax", "Array")
        if is_dense and is_taken(getattr(array, "dtype", "float32")):
            return array
        return super().tidy(self.fetch(array))

    def lend(self, array: Any) -> object:
        if isinstance(array, np.ndarray):
            return array
        with self.selected():
            return array.__dlpack__(stream=DEFAULT_STREAM if self.is_on_gpu else None)

    def fetch(self, array: Any) -> Array:
        if self.is_cupy:
            return np.asarray(array.get())
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)

    def join(self, arrays: Sequence[Any]) -> Any:
        with self.selected():
            return self.xp.concatenate(arrays) if self.is_cupy else self.xp.concat(arrays)

    def give(self, result: Any) -> Any:
        if self.xp is None:
            return result
        with self.selected():
            if not isinstance(result, np.ndarray):
                return self.xp.from_dlpack(result)
            return (
                self.xp.asarray(result)
                if self.is_cupy
                else self.xp.asarray(result, device=self.device)
            )


NUMPY = Library()


def library_of(array: object) -> Library:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return NUMPY
    return Torch(array) if is_a(array, "torch", "Tensor") else DLPack(array)


def on_host(array: object) -> Array:
    """A small array of any library, in float64."""
    return np.ascontiguousarray(NUMPY.tidy(library_of(array).fetch(array)), np.float64)


def require_rows(shape: Sequence[int]) -> None:
    """The messages have the words that users of scikit-learn know."""
    shape = tuple(shape)
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D array of rows, but its shape is {shape}. Reshape your data, as with"
            " reshape(-1, 1) for one column or reshape(1, -1) for one row."
        )
    if 0 in shape:
        what = "sample" if shape[0] == 0 else "feature"
        raise ValueError(
            f"Found an array with 0 {what}(s) (shape={shape}) while a minimum of 1 is required."
        )
