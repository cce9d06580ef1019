#include "app/python/module/Arrays.h"

#include "core/base/Error.h"

#include <algorithm>
#include <array>
#include <climits>

namespace lloydscope::python {

nb::dlpack::dtype dtypeOf(ElementType type) {
    using enum nb::dlpack::dtype_code;
    const auto code = type == ElementType::UInt8      ? UInt
                      : type == ElementType::Int8     ? Int
                      : type == ElementType::BFloat16 ? Bfloat
                                                      : Float;
    return {std::uint8_t(code), std::uint8_t(8 * elementBytes(type)), 1};
}

Matrix matrixOf(const AnyArray& array) {
    using enum ElementType;
    constexpr std::array types{Float32, Float64, Float16, BFloat16, UInt8, Int8};
    const auto* type = std::ranges::find(types, array.dtype(), dtypeOf);
    if (type == types.end())
        throw Error("The values must be float32, float64, float16, bfloat16, uint8 or int8.");
    if (array.ndim() < 2 || array.size() == 0 || array.shape(array.ndim() - 1) > INT_MAX)
        throw Error("The array must have rows, and from 1 to 2,147,483,647 columns.");
    std::int64_t size = 1;
    for (std::size_t axis = array.ndim(); axis-- > 0; size *= std::int64_t(array.shape(axis))) {
        if (array.shape(axis) > 1 && array.stride(axis) != size)
            throw Error("The array must lie row after row, without gaps. Copy it first.");
    }
    if (reinterpret_cast<std::uintptr_t>(array.data()) % elementBytes(*type) != 0)
        throw Error("The array is not aligned to its element type. Copy it first.");
    const int device = array.device_type();
    const bool isOnGpu =
        device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
    if (!isOnGpu && device != nb::device::cpu::value && device != nb::device::cuda_host::value)
        throw Error("The array must lie on the host or on an NVIDIA GPU.");

    Matrix matrix;
    matrix.values = array.data();
    matrix.columns = int(array.shape(array.ndim() - 1));
    matrix.rows = size / matrix.columns;
    matrix.type = *type;
    matrix.location = isOnGpu ? Location::Device : Location::Host;
    return matrix;
}

nb::object viewOf(const void* values, const std::vector<std::size_t>& shape, nb::dlpack::dtype type,
                  std::shared_ptr<const void> owner, int gpu) {
    using Owner = std::shared_ptr<const void>;
    const nb::capsule keeper(new Owner(std::move(owner)),
                             [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
    void* data = const_cast<void*>(values);
    if (gpu < 0)
        return nb::cast(
            nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), keeper, nullptr, type));
    return nb::cast(nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), keeper, nullptr,
                                               type, nb::device::cuda::value, gpu));
}

nb::object arrayOfMatrix(HostMatrix matrix) {
    const auto owner = std::make_shared<HostMatrix>(matrix.type() == ElementType::BFloat16
                                                        ? HostMatrix(matrix, ElementType::Float32)
                                                        : std::move(matrix));
    return viewOf(owner->view().values, {std::size_t(owner->rows()), std::size_t(owner->columns())},
                  dtypeOf(owner->type()), owner);
}

} // namespace lloydscope::python
