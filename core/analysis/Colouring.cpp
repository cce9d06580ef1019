#include "core/analysis/Colouring.h"

#include "core/analysis/ValueSpread.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace lloydscope {
namespace {

constexpr std::size_t fewCategories = 16;

/// Integers as text, in rising order; none if there are more than a few distinct ones.
std::optional<Annotation> asCategories(const Annotation& integers) {
    std::set<std::int64_t> distinct;
    for (const std::int64_t value : integers.codes) {
        if (value != Annotation::missing && distinct.insert(value).second &&
            distinct.size() > fewCategories)
            return std::nullopt;
    }
    const std::vector<std::int64_t> rising(distinct.begin(), distinct.end());
    Annotation texts = integers;
    texts.type = Annotation::Type::Text;
    for (const std::int64_t value : rising)
        texts.categories.push_back(std::to_string(value));
    for (std::int64_t& code : texts.codes) {
        if (code != Annotation::missing)
            code = std::ranges::lower_bound(rising, code) - rising.begin();
    }
    return texts;
}

void shadeCategories(const Annotation& texts, Colouring& colouring) {
    std::vector<std::int64_t> rows(texts.categories.size());
    for (const std::int64_t code : texts.codes) {
        if (code != Annotation::missing)
            ++rows[code];
    }
    std::vector<std::size_t> order;
    for (std::size_t code = 0; code < rows.size(); ++code) {
        if (rows[code] > 0)
            order.push_back(code);
    }
    if (order.size() > fewCategories)
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return rows[at]; });

    std::vector<std::uint8_t> shadeOf(rows.size(), Colouring::other);
    for (std::size_t rank = 0; rank < order.size() && rank < Colouring::levels; ++rank) {
        shadeOf[order[rank]] = std::uint8_t(rank);
        colouring.categories.push_back(texts.categories[order[rank]]);
    }
    colouring.otherCategories = std::ssize(order) - std::ssize(colouring.categories);
    for (std::int64_t row = 0; row < texts.size(); ++row) {
        if (texts.codes[row] != Annotation::missing)
            colouring.shades[row] = shadeOf[texts.codes[row]];
    }
}

Colouring::Scale fitScale(const ValueSpread& spread) {
    const double low = spread.quantile(0.005);
    const double high = spread.quantile(0.995);
    const double bulk = high - low;
    const bool clipsLow = bulk > 0 && low - spread.minimum > bulk / 2;
    const bool clipsHigh = bulk > 0 && spread.maximum - high > bulk / 2;
    return {clipsLow ? low : spread.minimum, clipsHigh ? high : spread.maximum, clipsLow, clipsHigh,
            spread.isWhole};
}

void shadeNumbers(const Annotation& numbers, Colouring& colouring, const Monitor& monitor) {
    const ValueSpread spread(numbers);
    if (spread.count == 0)
        return;
    const Colouring::Scale& scale = colouring.scale.emplace(fitScale(spread));
    const double half = scale.high / 2 - scale.low / 2;
    for (std::int64_t row = 0; row < numbers.size(); ++row) {
        if (row % 65'536 == 0)
            monitor.throwIfCancelled();
        if (const double value = numbers.number(row); std::isfinite(value)) {
            const double share = half > 0 ? (value / 2 - scale.low / 2) / half : 0;
            colouring.shades[row] =
                std::uint8_t(std::lround(std::clamp(share, 0.0, 1.0) * (Colouring::levels - 1)));
        }
    }
}

} // namespace

Colouring colourRows(std::string title, const Annotation& values, bool mayBeCodes,
                     const Monitor& monitor) {
    Colouring colouring;
    colouring.title = std::move(title);
    colouring.shades.assign(values.size(), Colouring::missing);
    const std::optional<Annotation> codes = mayBeCodes && values.type == Annotation::Type::Integer
                                                ? asCategories(values)
                                                : std::nullopt;
    if (codes)
        shadeCategories(*codes, colouring);
    else if (values.type == Annotation::Type::Text)
        shadeCategories(values, colouring);
    else
        shadeNumbers(values, colouring, monitor);
    colouring.counts.resize(Colouring::missing + 1);
    for (const std::uint8_t shade : colouring.shades)
        ++colouring.counts[shade];
    return colouring;
}

} // namespace lloydscope
