#pragma once

#include "app/jobs/JobRunner.h"
#include "app/jobs/OpenData.h"
#include "app/jobs/OpenRequest.h"
#include "app/jobs/Timeline.h"
#include "core/analysis/RowSet.h"

namespace lloydscope {

/// The open file, the source picked in it, the data that a recipe made of a source, and the run on
/// that. Reading and clustering happen on worker threads; everything here is used, and every signal
/// arrives, on the thread that made the session.
///
/// A run and its data stay until their successors have arrived, so looking at another source, a
/// file that cannot be opened, a wrong recipe or a run that fails costs nothing. Destroying a
/// session cancels its work.
class Session : public QObject {
    Q_OBJECT

public:
    Session();

    /// Null while nothing is open. The examples are a catalogue with an empty file name.
    const std::shared_ptr<const Catalogue>& catalogue() const { return m_catalogue; }
    /// Whether the catalogue has only paths, since its listing has not ended.
    bool hasOutline() const { return m_hasOutline; }
    /// The files whose rows follow those of the catalogue's.
    const std::vector<std::string>& moreFiles() const { return m_moreFiles; }
    /// What the next run will read, or null.
    const std::shared_ptr<const SourcePreview>& source() const { return m_source; }
    /// How the next run will read it.
    const Recipe& recipe() const { return m_recipe; }
    /// Why that recipe could not be applied; else empty.
    const QString& refusal() const { return m_refusal; }
    /// Null until a recipe has been applied. It may be of an earlier source or recipe.
    const std::shared_ptr<const OpenData>& data() const { return m_data; }
    /// The last run that ended, or null. While another is under way, the timeline shows that.
    const std::shared_ptr<const Run>& run() const { return m_finished.run; }
    /// Those of the run that the timeline shows.
    const Options& shownOptions() const;
    Palette palette() const { return m_timelineIsLive ? Palette() : m_finished.palette; }
    ClusterNames names() const { return m_timelineIsLive ? ClusterNames() : m_finished.names; }
    /// What a run file held for the iteration that it was saved at, or null.
    const std::shared_ptr<const RunDetails>& savedDetails() const { return m_finished.details; }
    int savedIteration() const { return m_finished.savedIteration; }
    /// Rows of data(), or null.
    const std::shared_ptr<const RowSet>& selection() const { return m_selection; }
    Timeline& timeline() { return m_timeline; }
    const Timeline& timeline() const { return m_timeline; }

    /// Whether data() was read from source().
    bool isSourceLoaded() const { return m_source && m_source == m_loadedSource; }
    /// Whether it was read by recipe(), too.
    bool isApplied() const;
    /// Whether other data would end a run.
    bool holdsRun() const { return run() || isRunning(); }
    /// The run at the iteration shown. There must be one.
    Result result() const;

    /// What the data lacks, and what makes its run doubtful, as whole sentences.
    QStringList warnings() const;
    /// Where the data and the run come from, and how the run went, as whole sentences.
    QStringList notes() const;

    bool isListing() const { return m_lister.isBusy(); }
    /// An outline can be used, so listing counts only until there is one.
    bool isReading() const { return m_reader.isBusy() || (isListing() && m_awaitsCatalogue); }
    bool isRunning() const { return m_clusterer.isBusy(); }
    bool isBusy() const { return isListing() || isReading() || isRunning(); }

    /// Lists a file and previews a source in it. A small one is loaded at once.
    void open(const OpenRequest& request);
    void openFile(const QString& file, const QString& dataset = {});
    void openExample(const QString& name);
    /// Previews other datasets of the open catalogue; loads them too, if that is quick and ends no
    /// run. An example is always loaded.
    void chooseDatasets(const std::vector<std::string>& datasets);
    /// The same for the source with another axis as its columns.
    void chooseFeatureAxis(int axis);
    void close();

    void setRecipe(const Recipe& recipe);
    /// Loads the source by the recipe, unless that has been done.
    void applyRecipe();
    /// Applies the recipe first, and replaces a run that is under way.
    void startRun(const Options& options);
    /// A new run on data(), from these centroids. They are rows in the matrix's units, and set K.
    void runFrom(std::vector<float> seeds, Options options);
    /// Names a cluster of run(). An empty name takes it away.
    void rename(int cluster, const QString& name);
    void select(std::shared_ptr<const RowSet> rows);
    /// Labels the source with a saved run's centroids. Of the recipe, only `where` counts.
    void labelWith(const QString& runFile, const Options& options);
    /// Stops reading, and stops a run, which keeps its finished iterations.
    void cancel();

signals:
    /// A file has turned out to be readable; `file` is absolute.
    void fileOpened(const QString& file);
    void catalogueChanged();
    /// The recipe changes with it.
    void sourceChanged();
    /// The recipe or its refusal.
    void recipeChanged();
    /// Whatever refers to its rows must let go of them.
    void dataClosing();
    void dataChanged();
    void selectionChanged();
    /// Its data is ready, and a run begins; or a saved run's centroids have labelled it.
    void runStarted();
    void runChanged();
    /// Of the run shown. Also emitted when that has changed, and with it perhaps the palette.
    void namesChanged();
    /// The run came from a run file. Follows runChanged().
    void runReopened();
    /// isListing(), isReading() or isRunning() may have changed. When work ends, this comes last.
    void activityChanged();
    void progressed(lloydscope::Phase phase, double fraction);
    /// A cancel came before there was anything to keep.
    void cancelled();
    /// The recipe could not be applied to the source, which stays open.
    void refused(const QString& message);
    /// Any other failure. Whole sentences, for the user.
    void failed(const QString& message);

private:
    /// A catalogue that has not replaced the open one yet.
    struct Listing {
        std::shared_ptr<const Catalogue> catalogue;
        std::vector<std::string> moreFiles;
    };

    // SessionOpening.cpp
    Delivery list(const OpenRequest& request, Job& job);
    void showListing(const Listing& listing, bool isOutline);
    void openListed(const Listing& listing, const OpenRequest& request);
    void choose(const SourceAddress& address);
    void setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe);

    void load(const std::optional<Options>& thenRun);
    void setData(std::shared_ptr<const OpenData> data);
    void adopt(RunWithData saved, bool isReplayed);
    void runOnData(Options options, std::vector<float> seeds = {});
    void claimTimeline();
    void restoreTimeline();

    std::shared_ptr<const Catalogue> m_catalogue;
    std::vector<std::string> m_moreFiles;
    bool m_hasOutline = false;
    /// Whether the file being opened has yet to replace the catalogue.
    bool m_awaitsCatalogue = false;
    std::shared_ptr<const SourcePreview> m_source;
    Recipe m_recipe;
    QString m_refusal;

    std::shared_ptr<const OpenData> m_data;
    /// What m_data was read from; null if that is not in the open catalogue.
    std::shared_ptr<const SourcePreview> m_loadedSource;
    /// Whether m_data has a saved run's preparation, and not one fitted to itself.
    bool m_isReplayed = false;
    std::shared_ptr<const RowSet> m_selection;
    FinishedRun m_finished;
    Timeline m_timeline;
    /// Whether the timeline shows the run under way rather than run().
    bool m_timelineIsLive = false;
    Options m_liveOptions;

    JobRunner m_lister;
    JobRunner m_reader;
    JobRunner m_clusterer;
};

} // namespace lloydscope
