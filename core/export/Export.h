#pragma once

#include "core/analysis/Curation.h"
#include "core/analysis/Markers.h"
#include "core/analysis/RowMask.h"
#include "core/export/Result.h"
#include "core/raster/Colouring.h"
#include "core/store/AtomicFile.h"

#include <string_view>

namespace lloydscope {

class ExportJob;
struct ExistingFile;

/// One kind of file that a result can become.
struct ExportFormat {
    std::string name;  ///< "labels": what a request names it by.
    std::string label; ///< "Labels (CSV)": the entry in the menu.
    std::string help;  ///< A sentence.
    /// With the dot, the usual one first. A name that ends in one means the first format that has
    /// it and suits the data.
    std::vector<std::string> extensions;
    /// Why the format does not suit this data, as a sentence; else empty.
    std::string (*objection)(const SourceInfo&) = [](const SourceInfo&) { return std::string(); };
    bool takesCluster = false;
    bool takesColumn = false;
    /// Whether it heeds a request's curation and fields.
    bool takesCuration = false;
    /// Whether the result's map goes into the file.
    bool holdsMap = false;
    /// Whether the file is a run file, which can be opened again and has the history.
    bool holdsRun = false;
    /// Whether the clusters' names are in the file.
    bool showsNames = true;

    /// Why the new column cannot have this name, as a sentence; else empty. Null takes any name.
    std::string (*columnObjection)(const std::string& name) = nullptr;
    /// Throws Cancelled, Error or Failure.
    void (*write)(ExportJob& job) = nullptr;
    /// For Destination::hasSameShape. May be null.
    bool (*hasSameShape)(const ExistingFile& file) = nullptr;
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
    /// Whether to lay out a map if the result has none. Otherwise only the format "map" does.
    bool makesMap = false;
    /// Matrix rows. The format "labels" writes only these, "rows" these in place of a cluster, and
    /// a curation starts from them.
    std::shared_ptr<const RowMask> selection = {};
    /// The format "run" writes this too. The exported run is the one that it shows.
    std::shared_ptr<const Workspace> workspace = {};
    /// The result's source need not be listed among the inputs.
    WriteRules rules = {};

    Curation curation = {};
    /// The names of a record's fields, as recordFieldsOf() has them. Empty for the default ones.
    std::vector<std::string> fields = {};
    /// The annotation that holds the rows' texts. If empty, the likeliest.
    std::string text = {};
    /// Whether clusters without a name take their first keywords as one.
    bool namesByKeywords = false;
    MarkerOptions markers = {};
    /// Whether the markers are those of the result's annotation, as MatrixGroups has it, and not
    /// those of its clusters.
    bool testsAnnotation = false;
    /// The path of another matrix with the same rows, whose columns are tested for markers.
    std::string valuesFrom = {};
    /// The clusters' colours, if a picture has chosen them.
    std::optional<Palette> palette = {};
    /// Optional: is told how many rows a curated file has.
    std::function<void(std::int64_t rows)> onRows = {};

    bool isCurated() const { return !curation.keepsAll() || !fields.empty(); }
};

/// The format that a request means. Throws Error, naming the choices, if there is none.
const ExportFormat& formatOf(const ExportRequest& request, const SourceInfo& source);

/// `names` are those of the clusters. The result refers to `request` and `source`.
Destination destinationOf(const ExportRequest& request, const SourceInfo& source,
                          const ClusterNames& names);

/// Throws Cancelled, or Error if the export is bound to fail, so that a program can refuse before
/// long work. The clearance is for the request's rules.
Clearance checkExport(const ExportRequest& request, const SourceInfo& source,
                      const ClusterNames& names, const Monitor& monitor,
                      const OwnAnnotation* annotation = nullptr);

/// The file appears whole or not at all, and no source is ever changed. Returns what a user should
/// know about it, as whole sentences. Throws Cancelled or Error.
std::vector<std::string> exportResult(const ExportRequest& request, const Result& result,
                                      Monitor& monitor);

/// A file name's ending with the dot, in lower case.
std::string extensionOf(const std::string& file);

/// Where the rows lie along one axis of a pixel grid.
struct GridColumn {
    std::string title;
    Axis axis;
    std::int64_t stride = 1;

    /// The axis's value, or the position if it has none.
    double at(std::int64_t sourceRow) const {
        const std::int64_t position = sourceRow / stride % axis.length;
        return axis.values.empty() ? double(position) : axis.values[position];
    }
};

/// None for a source without a grid.
std::vector<GridColumn> gridColumns(const SourceInfo& source);

} // namespace lloydscope
