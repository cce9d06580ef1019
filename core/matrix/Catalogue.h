#pragma once

#include "core/matrix/SourceInfo.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a file holds, as readCatalogue in core/sources lists it.
namespace lloydscope {

/// One object or link in a file.
struct CatalogueEntry {
    enum class Kind { Group, Dataset, Link, Other };

    std::string path; ///< "/obsm/X_pca".
    Kind kind = Kind::Other;
    std::vector<std::int64_t> shape; ///< As stored.
    std::string type;                ///< "float32", "uint8", "text", "compound" and so on.
    /// The matrix that openSource gives; 0 x 0 where it would refuse.
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::string layout; ///< "AnnData, CSR"; empty for a plain array.
    LayoutType layoutType = {};
    /// Whether it is only a part of the matrix in a group above it.
    bool isPart = false;
    /// Why an entry cannot be clustered, as a phrase: "holds text", "broken link to /a".
    std::string problem;
    /// Whether that problem is an encoding that this release does not know.
    bool hasUnknownEncoding = false;

    bool isMatrix() const { return rows > 0 && columns > 0; }
};

struct Catalogue {
    std::string file; ///< Absolute path.
    /// Depth first, each group before its members. The root, "/", is listed only if it is a matrix,
    /// as in a file that is not HDF5.
    std::vector<CatalogueEntry> entries;
    /// The entry that a user most likely wants to cluster; none if no matrix looks like data.
    std::optional<std::size_t> likeliest;
    /// Whether the likeliest entry is so clearly the one that nobody need be asked.
    bool likeliestIsObvious = false;
    /// Whether readRunFile is the way to open this file.
    bool isRunFile = false;
};

} // namespace lloydscope
