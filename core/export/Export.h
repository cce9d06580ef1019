#pragma once

#include "core/analysis/RowSet.h"
#include "core/export/Result.h"
#include "core/io/Destination.h"

#include <string_view>

namespace lloydscope {

/// One kind of file that a result can become.
struct ExportFormat {
    std::string name;  ///< "labels": what --format takes.
    std::string label; ///< "Labels (CSV)": the entry in the menu.
    std::string help;  ///< A sentence.
    /// With the dot, the usual one first. A name that ends in one means the first format that has
    /// it and suits the data.
    std::vector<std::string> extensions;
    /// Why the format does not suit this data, as a sentence; else empty.
    std::function<std::string(const SourceInfo&)> objection;
    bool takesCluster = false;
    bool takesColumn = false;
};

/// The run file comes first.
std::span<const ExportFormat> exportFormats();

struct ExportRequest {
    std::string file;
    /// An ExportFormat's name. If empty, `cluster` or else the file's extension decides.
    std::string format = {};
    /// For a format that writes one cluster.
    std::optional<int> cluster = {};
    /// The name of the new column. If empty, "cluster", numbered if that is taken.
    std::string column = {};
    /// Matrix rows. The format "labels" writes only these, and "rows" these in place of a cluster.
    std::shared_ptr<const RowSet> selection = {};
    /// What the format "run" writes around the run, which is the one that it shows.
    std::shared_ptr<const Workspace> workspace = {};
    /// The result's source counts among the inputs by itself.
    WriteRules rules = {};
};

/// The format that a request means. Throws Error, naming the choices, if there is none.
const ExportFormat& formatOf(const ExportRequest& request, const SourceInfo& source);

/// `names` are those of the clusters. The result refers to `request` and `source`.
Destination destinationOf(const ExportRequest& request, const SourceInfo& source,
                          const ClusterNames& names);

/// Throws Cancelled, or Error if the export is bound to fail, so that a program can refuse before
/// long work. The clearance is for the request's rules.
Clearance checkExport(const ExportRequest& request, const SourceInfo& source,
                      const ClusterNames& names, const Monitor& monitor);

/// The file appears whole or not at all, and no source is ever changed. Returns what a user should
/// know about it, as whole sentences. Throws Cancelled or Error.
std::vector<std::string> exportResult(const ExportRequest& request, const Result& result,
                                      Monitor& monitor);

} // namespace lloydscope
