#pragma once

#include "core/cpu/search/Screens.h"

namespace lloydscope::cpu {

/// Rules out the pairs of a query and a point that lie too far apart. Any thread may use it, with a
/// Pairs of its own.
class PairScreen {
public:
    /// The most queries, and the most points, of one call.
    static constexpr int mostQueries = 256;
    static constexpr int mostPoints = mostPairedPoints;

    struct Pairs {
        explicit Pairs(int columns);

        Buffer<std::int32_t> queries;
        Buffer<std::int32_t> points;
        Buffer<std::int32_t> panel;
    };

    /// The points are those `rows` that `order` lists, and are numbered by their place in it. Both
    /// matrices are finite and not narrow, and `survey` covers both. The queries must outlive it.
    /// Throws Cancelled or Error.
    PairScreen(const Matrix& queries, const Matrix& rows, std::span<const std::int32_t> order,
               const Survey& survey, Workers& workers, Monitor& monitor);

    /// Lists at least each pair of one of the `queries` and a point from `begin` on whose
    /// exactDistance is at most the square that is given for either. Returns their number.
    int list(RowList queries, const double* querySquares, int begin,
             std::span<const double> pointSquares, Pairs& pairs) const;

private:
    const Kernels& m_kernels = bestKernels();
    Screens m_screens;
    HostMatrix m_rounded; ///< Float64 queries, for the direct screen.
    ScreenView m_view;
};

} // namespace lloydscope::cpu
