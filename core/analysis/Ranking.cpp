#include "core/analysis/Ranking.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cmath>

namespace lloydscope {

std::vector<int> ranking(std::span<const double> values, bool isFalling) {
    constexpr std::uint64_t sign = 1ULL << 63;
    // The upper half rises with the value, and the lower breaks ties.
    std::vector<hwy::uint128_t> keys(values.size());
    for (std::size_t place = 0; place < values.size(); ++place) {
        const double value = (isFalling ? -values[place] : values[place]) + 0.0;
        const auto bits = std::bit_cast<std::uint64_t>(value);
        keys[place].hi = std::isnan(value) ? ~0ULL : value < 0 ? ~bits : bits | sign;
        keys[place].lo = place;
    }
    hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
    std::vector<int> order(values.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank)
        order[rank] = int(keys[rank].lo);
    return order;
}

} // namespace lloydscope
