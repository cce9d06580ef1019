#pragma once

#include "core/kmeans/Run.h"
#include "core/pipeline/Request.h"
#include "core/pipeline/engines/Workload.h"

// The middle stages: a source's rows are prepared, in memory or as a stream, and clustered. What
// takes a monitor or a context throws Cancelled or Error.
namespace lloydscope {

/// Reads and prepares all rows into memory. With a `model`, they are prepared as its rows were, and
/// of the recipe only `where` and `within` count. If the model ends in the step spectral, that
/// takes its own source too, which `open` opens.
Dataset prepareInMemory(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                        const SourceOpener& open, Monitor& monitor,
                        const Preparation* earlier = nullptr);

/// `options` with what follows from the recipe of the matrix that they are to cluster.
Options underRecipe(Options options, const Recipe& recipe);

/// Gives a run the warning that its clusters merely follow the rows' totals, if they do and it has
/// not got it. Returns that warning, or an empty text.
std::string warnOfTotals(Run& run, const Dataset& dataset);

/// A dataset's rows as this process has them: all in memory, its share in memory, or its share to
/// be read again in each pass. All ranks call the same members in the same order.
class PreparedData {
public:
    /// A dataset that has its matrix. `kept` may keep that on the GPU, and must outlive this.
    explicit PreparedData(std::shared_ptr<const Dataset> held, KeptEngine* kept = nullptr)
        : m_dataset(std::move(held)), m_kept(kept) {}
    /// As prepareInMemory() if the rows fit in the context's memory and no ranks share them.
    /// `context` must outlive it. For `earlier`, see loadDataset().
    PreparedData(std::unique_ptr<RowSource> source, const Recipe& recipe, const DatasetInfo* model,
                 const Context& context, const Preparation* earlier = nullptr);

    const std::shared_ptr<const Dataset>& dataset() const { return m_dataset; }
    /// Null if the dataset has its matrix.
    RowFeed* feed() const { return m_feed.get(); }

    /// What is to be said before a run, since it may be why that is refused or not worth waiting
    /// for: the dataset's warnings, and where the run will be slow or go beyond the memory limit.
    std::vector<std::string> earlyWarnings(const Options& options, bool choosesSeeds) const;

    /// See engines/Cluster.h for these three.
    Run cluster(const Options& options, Monitor& monitor, std::span<const double> givenSeeds,
                const IterationListener& listener, Checkpoints* checkpoints = nullptr) const;
    Sweep sweep(std::span<const int> ks, const Options& options, Monitor& monitor,
                const SweepListener& listener) const;
    /// `model` is the run as whose rows these were prepared.
    Run assign(const Result& model, const Options& options, Monitor& monitor) const;

private:
    Workload workload() const;
    std::vector<std::string> feedWarnings(const Options& options) const;

    std::shared_ptr<const Dataset> m_dataset;
    KeptEngine* m_kept = nullptr;
    // The rest is set only if the dataset has no matrix.
    const Context* m_context = nullptr;
    std::unique_ptr<RowSource> m_source;
    std::unique_ptr<RowFeed> m_feed;
    Matrix m_share;
    bool m_hasFitted = false;
};

} // namespace lloydscope
