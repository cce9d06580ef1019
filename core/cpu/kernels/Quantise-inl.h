// Making the integer screen's copy of the rows. Each lane holds one column.
#if defined(LLOYDSCOPE_CPU_QUANTISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_QUANTISE_INL
#undef LLOYDSCOPE_CPU_QUANTISE_INL
#else
#define LLOYDSCOPE_CPU_QUANTISE_INL
#endif

#include "core/cpu/kernels/Panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

inline float quantise(const Matrix& rows, const float* centre, float factor, std::int16_t* out) {
    const hn::Rebind<std::int16_t, IntTag> shorts;
    const int columns = rows.columns;
    const int padded = columns + columns % 2;
    const std::int16_t* const end = out + rows.rows * padded;
    float largestResidual = 0;
    for (std::int64_t row = 0; row < rows.rows; ++row, out += padded) {
        const float* values = rows.row<float>(row);
        Floats squares = hn::Zero(floats);
        Floats residuals = hn::Zero(floats);
        const auto round = [&](Floats value, Floats origin) HWY_ATTR {
            const Floats scaled = hn::Mul(hn::Sub(value, origin), hn::Set(floats, factor));
            const Ints whole = hn::NearestInt(scaled);
            const Floats residual = hn::Sub(scaled, hn::ConvertTo(floats, whole));
            squares = hn::MulAdd(scaled, scaled, squares);
            residuals = hn::MulAdd(residual, residual, residuals);
            return hn::DemoteTo(shorts, whole);
        };

        int column = 0;
        for (; column + lanes <= columns; column += lanes) {
            hn::StoreU(
                round(hn::LoadU(floats, values + column), hn::LoadU(floats, centre + column)),
                shorts, out + column);
        }
        if (const int rest = columns - column; rest > 0) {
            // The zeros after the last column are the padding, or make way for the next rows.
            hn::StoreN(round(hn::LoadN(floats, values + column, rest),
                             hn::LoadN(floats, centre + column, rest)),
                       shorts, out + column, end - (out + column));
        }

        if (hn::ReduceSum(floats, squares) <= integerRowRadius * integerRowRadius) {
            largestResidual = std::max(largestResidual, hn::ReduceSum(floats, residuals));
        } else {
            std::fill_n(out, padded, 0);
            out[0] = INT16_MIN;
        }
    }
    return largestResidual;
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
