#pragma once

#include "core/data/SourceInfo.h"
#include "core/io/Catalogue.h"

namespace lloydscope {

/// The other matrices of a source's file that have as many rows, by their paths.
struct Companions {
    Companions() = default;
    Companions(const Catalogue& catalogue, const SourceInfo& source);

    std::vector<std::string> matrices;
    /// Those that can be a picture's axes: any of two or three columns, and AnnData's obsm.
    std::vector<std::string> embeddings;
    /// The one that explains the source better than its own columns do, as the genes explain
    /// X_pca; else empty.
    std::string explaining;
};

} // namespace lloydscope
