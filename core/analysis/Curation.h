#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace lloydscope {

/// How near two rows must be to count as duplicates.
struct Closeness {
    /// Whether `limit` is the least cosine similarity, and not the greatest distance.
    bool isSimilarity = false;
    double limit = 0;
};

struct SampleOptions {
    enum class Kind { Random, Typical, Spread };

    /// A smaller cluster is taken whole.
    std::int64_t rowsPerCluster = 100;
    Kind kind = Kind::Random;
};

/// Which of a run's rows to keep. The parts apply in this order, each to what is left.
struct Curation {
    /// Empty for all.
    std::vector<int> keptClusters = {};
    std::vector<int> droppedClusters = {};
    /// The first row of each group stays.
    std::optional<Closeness> duplicates = {};
    std::optional<SampleOptions> sample = {};

    bool needsValues() const {
        return duplicates || (sample && sample->kind != SampleOptions::Kind::Random);
    }
    bool keepsAll() const {
        return keptClusters.empty() && droppedClusters.empty() && !duplicates && !sample;
    }
};

} // namespace lloydscope
