// Matrix.h's conversions between element types.

#include "core/base/Simd.h"
#include "core/matrix/Matrix.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/matrix/Conversion.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;

/// Calls `work` with a value of a narrow type.
template <typename Work>
HWY_INLINE void withNarrowType(ElementType type, const Work& work) {
    if (type == ElementType::Float16)
        return work(hwy::float16_t());
    if (type == ElementType::BFloat16)
        return work(hwy::bfloat16_t());
    if (type == ElementType::UInt8)
        return work(std::uint8_t());
    work(std::int8_t());
}

template <typename T>
HWY_INLINE void widenValues(const T* values, std::size_t count, float* target) {
    const hn::Rebind<T, decltype(floats)> stored;
    const auto widened = [&](auto vector) HWY_ATTR {
        if constexpr (sizeof(T) == 1)
            return hn::ConvertTo(floats, hn::PromoteTo(ints, vector));
        else
            return hn::PromoteTo(floats, vector);
    };
    std::size_t done = 0;
    for (; done + hn::Lanes(floats) <= count; done += hn::Lanes(floats))
        hn::StoreU(widened(hn::LoadU(stored, values + done)), floats, target + done);
    for (; done < count; ++done)
        target[done] = hwy::ConvertScalarTo<float>(values[done]);
}

/// Without a list of rows, it widens all.
void widen(const Matrix& matrix, const std::int32_t* rows, std::size_t count, float* target) {
    withNarrowType(matrix.type, [&]<typename T>(T) HWY_ATTR {
        const auto* values = static_cast<const T*>(matrix.values);
        if (rows == nullptr)
            widenValues(values, matrix.size(), target);
        for (std::size_t place = 0; place < count; ++place) {
            const std::int64_t first = std::int64_t(rows[place]) * matrix.columns;
            widenValues(values + first, matrix.columns, target + first);
        }
    });
}

void narrow(const float* values, std::size_t count, ElementType type, void* target) {
    withNarrowType(type, [&]<typename T>(T) HWY_ATTR {
        const hn::Rebind<T, decltype(floats)> stored;
        auto* out = static_cast<T*>(target);
        std::size_t done = 0;
        for (; done + hn::Lanes(floats) <= count; done += hn::Lanes(floats)) {
            const auto vector = hn::LoadU(floats, values + done);
            if constexpr (sizeof(T) == 1)
                hn::StoreU(hn::DemoteTo(stored, hn::ConvertTo(ints, vector)), stored, out + done);
            else
                hn::StoreU(hn::DemoteTo(stored, vector), stored, out + done);
        }
        for (; done < count; ++done)
            out[done] = hwy::ConvertScalarTo<T>(values[done]);
    });
}

} // namespace lloydscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope {

HWY_EXPORT(widen);
HWY_EXPORT(narrow);

void convertValues(const Matrix& matrix, ElementType type, void* target) {
    using enum ElementType;
    const std::int64_t count = matrix.size();
    if (count == 0)
        return;
    if (matrix.type == type) {
        std::memmove(target, matrix.values, count * elementBytes(type));
    } else if (matrix.type == Float32 && type == Float64) {
        std::copy_n(matrix.row<float>(0), count, static_cast<double*>(target));
    } else if (matrix.type == Float64 && type == Float32) {
        std::transform(matrix.row<double>(0), matrix.row<double>(matrix.rows),
                       static_cast<float*>(target), [](double value) { return float(value); });
    } else if (matrix.type == Float32) {
        HWY_DYNAMIC_DISPATCH(narrow)(matrix.row<float>(0), count, type, target);
    } else if (type == Float32) {
        HWY_DYNAMIC_DISPATCH(widen)(matrix, nullptr, 0, static_cast<float*>(target));
    } else {
        // The other pairs go through float32, which holds every narrow value.
        Matrix flat = matrix;
        flat.columns = 1;
        flat.weights = nullptr;
        std::array<float, 512> between;
        for (std::int64_t first = 0; first < count; first += std::ssize(between)) {
            const std::int64_t size = std::min(std::ssize(between), count - first);
            convertValues(flat.slice(first, size), Float32, between.data());
            convertValues({between.data(), size, 1}, type,
                          static_cast<std::byte*>(target) + first * elementBytes(type));
        }
    }
}

void widenRows(const Matrix& matrix, std::span<const std::int32_t> rows, float* copy) {
    if (std::ssize(rows) == matrix.rows)
        convertValues(matrix, ElementType::Float32, copy);
    else if (!rows.empty())
        HWY_DYNAMIC_DISPATCH(widen)(matrix, rows.data(), rows.size(), copy);
}

} // namespace lloydscope
#endif
