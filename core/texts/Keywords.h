#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/History.h"
#include "core/matrix/ClusterNames.h"
#include "core/matrix/Dataset.h"

namespace lloydscope {

struct Keyword {
    std::string word;
    double score = 0;
};

/// For each cluster up to ten, the best first.
using Keywords = std::vector<std::vector<Keyword>>;

/// By class-based TF-IDF on one of the source's annotations; docs/embeddings.md has the formula.
/// The threads do not change the result. Throws Cancelled or Error.
Keywords findKeywords(RowSource& source, int annotation, const DatasetInfo& dataset,
                      const Snapshot& shown, Monitor& monitor);

/// "bird, plumage, bill", for the clusters that have keywords.
ClusterNames namesOf(const Keywords& keywords, std::size_t words = 3);

} // namespace lloydscope
