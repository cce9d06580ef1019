#pragma once

#include "core/matrix/Matrix.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <vector>

// Arrays on their way between Python and the core. All of this needs the GIL.
namespace lloydscope::python {

namespace nb = nanobind;

/// A caller's array of any type, on any device.
using AnyArray = nb::ndarray<nb::ro>;
template <typename T>
using HostVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The last axis has the columns, and all others count the rows. Throws Error unless the array is
/// without gaps and has one of the element types.
Matrix matrixOf(const AnyArray& array);

nb::dlpack::dtype dtypeOf(ElementType type);

/// A view of memory that `owner` keeps. On the host it is a NumPy array. On a `gpu` it is an
/// object that any library takes through DLPack.
nb::object viewOf(const void* values, const std::vector<std::size_t>& shape, nb::dlpack::dtype type,
                  std::shared_ptr<const void> owner, int gpu = -1);

/// A NumPy array that takes over the values. With `columns`, it has two axes.
template <typename Values>
nb::object arrayOf(Values values, std::size_t columns = 0) {
    const auto owner = std::make_shared<Values>(std::move(values));
    const std::size_t size = owner->size();
    return viewOf(owner->data(),
                  columns > 0 ? std::vector{size / columns, columns} : std::vector{size},
                  nb::dtype<typename Values::value_type>(), owner);
}

/// NumPy has no bfloat16, so such a matrix becomes float32.
nb::object arrayOfMatrix(HostMatrix matrix);

} // namespace lloydscope::python
