#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/RowFeed.h"

namespace lloydscope::prepare {

/// Makes DatasetInfo::contentHash while the matrix is filled, when its values are still in the
/// cache. Run files store it, so what goes into it must not change.
class ContentHash {
public:
    /// For a matrix of at most so many values.
    explicit ContentHash(std::int64_t mostValues);

    /// Takes in the whole pieces from `first` up to `end`, which is at most `mostValues`, and
    /// returns where the next call may start. Several threads may do so for ranges that are apart.
    std::int64_t take(const float* values, std::int64_t first, std::int64_t end);
    /// The values from `first` up to `end` change after all.
    void forget(std::int64_t first, std::int64_t end);
    std::string finish(const Dataset& dataset, const Monitor& monitor);

    /// The same hash for rows that are not held. Each rank reads its share of them.
    static std::string of(RowFeed& feed, const DatasetInfo& info, Communicator& ranks,
                          Monitor& monitor);

    /// For a matrix of `values` that was made from the matrix with the hash `earlier`.
    static std::string following(const std::string& earlier, const Matrix& values);

private:
    std::string conclude(const DatasetInfo& info, std::span<const float> weights);

    /// Two per piece; both 0 until it has been taken in.
    std::vector<std::uint64_t> m_words;
};

} // namespace lloydscope::prepare
