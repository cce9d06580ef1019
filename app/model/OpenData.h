#pragma once

#include "core/analysis/ImageShape.h"
#include "core/analysis/TextColumns.h"
#include "core/export/Reload.h"
#include "core/matrix/SourceInfo.h"
#include "core/pipeline/Opening.h"
#include "core/pipeline/engines/KeptEngine.h"
#include "core/prepare/Preview.h"
#include "core/prepare/Steps.h"
#include "core/raster/Placement.h"
#include "core/sources/Sources.h"

#include <QString>

#include <exception>
#include <filesystem>

// The data that the window has read, and the reading that it has workers do. What takes a monitor
// throws Cancelled or Error.
namespace lloydscope {

/// A dataset, and the way to values about its rows: those of its source, or of another matrix with
/// the same rows in the same files. Any thread may use a copy. Reading throws Cancelled, or Error
/// if the files are gone or have changed, since their values might then belong to other rows.
class DatasetOrigin {
public:
    /// Make it as soon as the dataset has been read: it notes when the files were last written.
    DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open);

    /// With the values of the matrix at `path`, or of the dataset's own source for an empty one.
    /// Only the result knows whether its rows are images.
    DatasetOrigin withValuesOf(const std::string& path, const Monitor& monitor) const;

    /// The same rows, from a source that has other annotations.
    DatasetOrigin annotated(const SourceInfo& source) const;

    const Dataset& dataset() const { return *m_dataset; }
    const std::shared_ptr<const Dataset>& sharedDataset() const { return m_dataset; }
    /// That of the values.
    const SourceInfo& source() const {
        return m_other ? *m_other : m_annotated ? *m_annotated : m_dataset->info.source;
    }
    bool isOwnSource() const { return !m_other; }
    /// Whether the dataset's matrix has those values, so that no file need be read.
    bool isInMatrix() const;
    /// None for another matrix, to which the recipe was not fitted and which may be prepared
    /// already.
    RowSteps rowSteps() const { return m_other ? RowSteps() : RowSteps(m_dataset->info); }
    const std::optional<ImageShape>& imageShape() const { return m_imageShape; }
    /// Whether the same files were not written between the reading of both datasets.
    bool isOfSameContents(const DatasetOrigin& other) const {
        return m_writeTimes == other.m_writeTimes;
    }

    void requireUnchanged() const;
    std::unique_ptr<RowSource> reopen(const Monitor& monitor) const;
    /// The values of some matrix rows, one row after the other.
    std::vector<double> readRows(std::span<const std::int64_t> rows, const Monitor& monitor) const;

private:
    std::vector<std::filesystem::file_time_type> writeTimes() const;
    [[noreturn]] void refuseChanged() const;

    std::shared_ptr<const Dataset> m_dataset;
    std::shared_ptr<const SourceInfo> m_other;
    std::shared_ptr<const SourceInfo> m_annotated;
    std::optional<ImageShape> m_imageShape;
    SourceOpener m_open;
    std::vector<std::filesystem::file_time_type> m_writeTimes;
};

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
    /// The embedding that is the likeliest to be a map; else empty.
    std::string map;
};

/// Whether the matrix at `path` has one of the names that tools give to a map, such as X_umap.
bool isNamedAsMap(const std::string& path);

/// A way to read a file that may get past an error.
struct ReadOffer {
    QString label;
    /// Only the option that is offered is set.
    ReadOptions reading;
};

/// None unless `failure` says that the file leaves open how it is to be read. It may be null.
std::vector<ReadOffer> offersFor(const std::exception_ptr& failure);

/// openSource, or an example for an address without a file. It lends no GPU: Document::opener()
/// does.
std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor);

/// With as many rows as the window shows.
std::shared_ptr<const SourcePreview> previewSource(const SourceAddress& address, Monitor& monitor);
/// Whether loading takes no more than a moment, and so need not wait to be asked for.
bool isSmall(const SourcePreview& source);

/// A matrix's map, which comes after the rest of its data. Any thread may use it.
class SharedMap {
public:
    /// Null until there is one.
    std::shared_ptr<const RowMap> get() const { return m_map.load(); }
    void set(std::shared_ptr<const RowMap> map) { m_map.store(std::move(map)); }
    /// Takes the map of the same matrix, if there is one, in place of none or the default one.
    void adopt(const SharedMap& other) {
        if (const auto own = get(), theirs = other.get();
            theirs && (!own || (own->options == MapOptions() && theirs->options != own->options)))
            set(theirs);
    }

private:
    std::atomic<std::shared_ptr<const RowMap>> m_map;
};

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
    /// Never null. It stays with the data when that is shelved.
    std::shared_ptr<SharedMap> map = std::make_shared<SharedMap>();
    /// Never null. It keeps the dataset's rows on the GPU between runs.
    std::shared_ptr<KeptEngine> engine = std::make_shared<KeptEngine>();

    /// None without the source.
    TextColumns textColumns() const;
    /// Whether its rows are vectors that stand for texts or images, and so mean nothing one by one.
    bool isEmbeddingSet() const;
};

/// Reads, prepares and projects a source; with a `model`, as prepareInMemory() says.
OpenData readData(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                  const DatasetInfo* model, const SourceOpener& open, Monitor& monitor);

/// The points that a run file keeps.
std::shared_ptr<const PointCloud> previewOf(const OpenData& data, Monitor& monitor);
/// The data with just those.
OpenData shelve(const OpenData& data, Monitor& monitor);
OpenData shelve(DatasetInfo info, const std::shared_ptr<const PointCloud>& preview);
/// Reads the matrix again. Throws SourceLost if the source is gone or has changed, also in the
/// rows' names if there are `stored` details.
OpenData unshelve(const OpenData& shelved, const RunDetails* stored, const SourceOpener& open,
                  Monitor& monitor);
/// What is left in that case.
OpenData withoutSource(const OpenData& shelved, const std::string& fault,
                       std::vector<ReadOffer> offers = {});

/// As the pipeline's, for a dataset that this program has `read`, and so may know to be untouched.
void requireSameRows(const DatasetInfo& read, const std::string& rows, Monitor& monitor);

/// That of the source's file, or of the examples.
Catalogue catalogueOf(const SourceAddress& source, Monitor& monitor);

/// Whether both are the same matrix, made in the same way.
bool isSameData(const DatasetInfo& one, const DatasetInfo& other);

} // namespace lloydscope
