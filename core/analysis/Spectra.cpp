#include "core/analysis/Spectra.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {

bool isSpectrum(const SourceInfo& source) {
    const Axis* axis = source.spectralAxis();
    const bool hasPositions = axis != nullptr && !axis->values.empty();
    const bool hasOrder = axis != nullptr || source.subject == Subject::Spectra;
    return source.columns > 1 && (hasPositions || (hasOrder && source.columnNames.empty()));
}

Channels::Channels(const SourceInfo& source, std::span<const std::int32_t> clustered)
    : axis(source.spectralAxis() ? *source.spectralAxis() : Axis()) {
    for (int column = 0; column < source.columns; ++column) {
        const double at = axis.values.empty() ? column : axis.values[column];
        if (std::isfinite(at))
            all.push_back(
                {column, at, clustered.empty() || std::ranges::binary_search(clustered, column)});
    }
    const bool falls = !all.empty() && all.front().position > all.back().position;
    std::ranges::stable_sort(
        all, {}, [=](const Channel& one) { return falls ? -one.position : one.position; });
}

std::vector<std::pair<double, double>> Channels::stretchesLeftOut() const {
    std::vector<std::pair<double, double>> stretches;
    for (std::size_t next = 1; next < all.size(); ++next) {
        const Channel& from = all[next - 1];
        const Channel& to = all[next];
        if (from.isClustered && to.isClustered)
            continue;
        if (stretches.empty() || from.isClustered)
            stretches.emplace_back(from.position, from.position);
        stretches.back().second = to.position;
    }
    return stretches;
}

} // namespace lloydscope
