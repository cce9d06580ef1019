#include "core/kmeans/Run.h"

#include <algorithm>
#include <array>

namespace lloydscope {
namespace {

constexpr std::array<std::string_view, 3> stopReasonNames{"converged", "limit", "cancelled"};

} // namespace

std::string_view stopReasonName(StopReason reason) {
    return stopReasonNames.at(std::size_t(reason));
}

std::optional<StopReason> stopReasonFromName(std::string_view name) {
    const auto* found = std::ranges::find(stopReasonNames, name);
    if (found == stopReasonNames.end())
        return std::nullopt;
    return StopReason(found - stopReasonNames.begin());
}

} // namespace lloydscope
