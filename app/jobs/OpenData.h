#pragma once

#include "app/jobs/DatasetOrigin.h"
#include "app/jobs/ReadOffers.h"
#include "core/analysis/Placement.h"
#include "core/export/Reload.h"
#include "core/io/Catalogue.h"
#include "core/prepare/SuggestRecipe.h"
#include "core/prepare/TakeOverview.h"

// The reading that a session has its worker do. Each function throws Cancelled or Error.
namespace lloydscope {

/// openSource, or an example for an address without a file: the window's SourceOpener.
std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor);

/// A source before any recipe is applied to it. Shared between threads as a constant.
struct SourcePreview {
    SourceAddress address;
    Overview overview;
    /// The default recipe for an example, which is meant to be seen as it is.
    Suggestion suggestion;
    /// Whether loading takes no more than a moment, and so need not wait to be asked for.
    bool isSmall = false;
    /// Whether it is a table in text, and so has lines of which one may be its header.
    bool isText = false;
};

SourcePreview previewSource(const SourceAddress& address, Monitor& monitor);

/// A dataset that is ready to be drawn. Shared between threads as a constant.
struct OpenData {
    DatasetInfo info;
    /// Every row, on the first principal components or as clustered; or a run file's preview.
    std::shared_ptr<const Placement> placement;
    /// For exports: that preview, or just the placement's projection.
    PointCloud cloud;
    /// Null when only a run file's preview is at hand, which can be stepped but not clustered.
    std::shared_ptr<const Dataset> dataset;
    /// For a saved run, where the points or the centroids come from, and why.
    std::string provenance;
    /// What it was read from. Null without the source.
    std::shared_ptr<const SourcePreview> source = {};
    /// Knows the files as they were when the dataset was read. Null without that.
    std::shared_ptr<const DatasetOrigin> origin = {};
    /// Why the source could not be read, as whole sentences; else empty.
    std::string sourceFault = {};
    /// Ways to read it that may help.
    std::vector<ReadOffer> offers = {};
    /// Whether it has a saved run's preparation, and not one fitted to itself.
    bool isReplayed = false;
    /// Whether it is a preview only until it is needed.
    bool isShelved = false;
};

/// Fits a projection to the dataset, and places its rows.
OpenData projectData(Dataset dataset, Monitor& monitor);
/// Reads, prepares and projects a source.
OpenData readData(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                  Monitor& monitor);

/// The points that a run file keeps.
std::shared_ptr<const PointCloud> previewOf(const OpenData& data, Monitor& monitor);
/// The data with just those.
OpenData shelve(const OpenData& data, Monitor& monitor);
OpenData shelve(DatasetInfo info, const std::shared_ptr<const PointCloud>& preview);
/// Reads the matrix again. Throws SourceLost if the source is gone or has changed, also in the
/// rows' names if there are `stored` details.
OpenData unshelve(const OpenData& shelved, const RunDetails* stored, Monitor& monitor);
/// What is left in that case.
OpenData withoutSource(const OpenData& shelved, const std::string& fault,
                       std::vector<ReadOffer> offers = {});

/// It is an Error, which names the `rows` that were to be used, if a source no longer gives the
/// dataset that this program has `read` from it.
void requireSameRows(const DatasetInfo& read, const std::string& rows, Monitor& monitor);

/// That of the source's file, or of the examples.
Catalogue catalogueOf(const SourceAddress& source, Monitor& monitor);

/// Whether both are the same matrix, made in the same way.
bool isSameData(const DatasetInfo& one, const DatasetInfo& other);

} // namespace lloydscope
