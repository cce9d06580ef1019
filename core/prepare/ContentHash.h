#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::prepare {

/// Makes DatasetInfo::contentHash while the matrix is filled, when its values are still in the
/// cache. Run files store it, so what goes into it must not change.
class ContentHash {
public:
    /// Takes in the whole pieces among the first `count` values, which will not change again.
    void advance(const float* values, std::int64_t count, const Monitor& monitor);
    std::string finish(const Dataset& dataset, const Monitor& monitor);

private:
    void hashPieces(const float* values, std::int64_t count, std::int64_t pieces,
                    const Monitor& monitor);

    /// Two per piece.
    std::vector<std::uint64_t> m_words;
};

} // namespace lloydscope::prepare
