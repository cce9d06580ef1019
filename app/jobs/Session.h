#pragma once

#include "app/jobs/JobRunner.h"
#include "app/jobs/OpenRequest.h"
#include "app/jobs/SavedRuns.h"
#include "app/jobs/Timeline.h"
#include "core/analysis/RowSet.h"

namespace lloydscope {

/// The open file, the source picked in it, the data that a recipe made of a source, and the run on
/// that, which is one of a list. Reading and clustering happen on worker threads; everything here
/// is used, and every signal arrives, on the thread that made the session.
///
/// The runs stay until data of another file has arrived, so looking at another source, a file that
/// cannot be opened, a wrong recipe or a run that fails costs nothing. Destroying a session cancels
/// its work.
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
    /// The catalogue's paths for that, or for the dataset of a run that has come without it.
    std::vector<std::string> pickedPaths() const;
    /// How the next run will read the source.
    const Recipe& recipe() const { return m_recipe; }
    /// Why that recipe could not be applied; else empty.
    const QString& refusal() const { return m_refusal; }
    /// Null until a recipe has been applied. It may be of an earlier source or recipe.
    const std::shared_ptr<const OpenData>& data() const { return m_data; }
    RunList& runs() { return m_runs; }
    const RunList& runs() const { return m_runs; }
    /// The entry of run(), or null.
    const KeptRun* shownRun() const { return m_runs.find(m_shown); }
    /// The rows that the next run is confined to or, without a source, that the data is.
    const RowChoice& within() const;
    /// The finished run on data(), or null. While another is under way, the timeline shows that.
    const std::shared_ptr<const Run>& run() const { return finished().run; }
    /// Those of the run that the timeline shows.
    const Options& shownOptions() const;
    Palette palette() const { return m_timelineIsLive ? Palette() : finished().palette; }
    ClusterNames names() const { return m_timelineIsLive ? ClusterNames() : finished().names; }
    /// What a run file held for the iteration that it was saved at, or null.
    const std::shared_ptr<const RunDetails>& savedDetails() const { return finished().details; }
    int savedIteration() const { return finished().savedIteration; }
    /// Rows of data(), or null.
    const std::shared_ptr<const RowSet>& selection() const { return m_selection; }
    Timeline& timeline() { return m_timeline; }
    const Timeline& timeline() const { return m_timeline; }

    /// Whether data() was read from source().
    bool isSourceLoaded() const { return m_source && m_source == m_loadedSource; }
    /// Whether it was read by recipe(), too.
    bool isApplied() const;
    /// Whether the source changes because a run of the list, or its rows, have been asked for.
    bool isReturning() const { return m_isReturning; }
    /// Whether other data would take a run out of sight.
    bool holdsRun() const { return run() || isRunning(); }
    /// Whether the request is for the source that the runs are of, so that they would stay.
    bool keepsRuns(const OpenRequest& request) const;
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

    /// Is asked before data is read that would end the list of runs, and calls `proceed` at once,
    /// later or never.
    using Guard = std::function<void(const std::function<void()>& proceed)>;
    void setGuard(Guard guard) { m_guard = std::move(guard); }

    /// Lists a file and previews a source in it. A small one is loaded at once.
    void open(const OpenRequest& request);
    void openFile(const QString& file, const QString& dataset = {});
    void openExample(const QString& name);
    /// Previews other datasets of the open catalogue; loads them too, if that is quick and ends no
    /// run. An example is always loaded.
    void chooseDatasets(const std::vector<std::string>& datasets);
    /// The same for the source, read in another way.
    void chooseReading(const ReadOptions& reading);
    /// Tries again what has failed or found no source, with one of the offers that came of that.
    void takeOffer(const ReadOffer& offer);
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

    // These do nothing while a run is under way.

    /// Goes to a run of the list, with its data, source and recipe.
    void showRun(int number);
    /// If it is shown, its parent or else the one shown before takes its place.
    void removeRun(int number);
    /// Puts the run of a run file on the same source into the list, and shows it.
    void addSavedRun(const QString& file);
    /// Prepares and clusters the rows of a cluster in the iteration shown, or else of the
    /// selection. K is cut to their number.
    void goDeeper(std::optional<int> cluster, Options options);
    /// Ends within(), and applies the recipe.
    void useAllRows();
    /// Says where the source of a saved run is now. It must give the same matrix, if it is read
    /// with `more` options.
    void locateSource(const QString& file, const ReadOptions& more = {});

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
    /// It was a workspace. Follows runReopened().
    void viewReopened(const lloydscope::SavedView& view);
    /// showRun() has arrived.
    void runRecalled();
    /// locateSource() has arrived. Follows runRecalled().
    void sourceLocated();
    /// goDeeper() has found its rows, and reads them for a run with this K.
    void wentDeeper(int k);
    /// isListing(), isReading() or isRunning() may have changed. When work ends, this comes last.
    void activityChanged();
    void progressed(lloydscope::Phase phase, double fraction);
    /// A cancel came before there was anything to keep.
    void cancelled();
    /// The recipe could not be applied to the source, which stays open.
    void refused(const QString& message);
    /// Any other failure. Whole sentences, for the user.
    void failed(const QString& message);
    /// Follows failed(), or the arrival of a run whose source cannot be read.
    void offered(const QString& message, const std::vector<lloydscope::ReadOffer>& offers);

private:
    /// A catalogue that has not replaced the open one yet.
    struct Listing {
        std::shared_ptr<const Catalogue> catalogue;
        std::vector<std::string> moreFiles;
        std::string encoding = {};
    };

    // SessionOpening.cpp
    /// Opens a file again, with these options added.
    using Retry = std::function<void(const ReadOptions& more)>;
    Retry retryOf(const OpenRequest& request);
    /// `work`, but a failure that a read option may mend is followed by offered(). Any other
    /// failure gets the `standing` offers, if there are any.
    JobRunner::Work offering(JobRunner::Work work, Retry retry,
                             std::vector<ReadOffer> standing = {});
    Delivery list(const OpenRequest& request, Job& job);
    void showListing(const Listing& listing, bool isOutline);
    void openListed(const Listing& listing, const OpenRequest& request);
    void choose(const SourceAddress& address);
    void setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe);

    // SessionRuns.cpp
    void adopt(Reopened reopened, const OpenRequest& request, const std::string& file);
    void recall(int number);
    void offerToReadSource();
    void returnTo(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe);
    /// Shows a run of the list that is on data().
    void takeRun(int number);

    const FinishedRun& finished() const;
    int keep(const FinishedRun& finished);
    /// `read` reads the source.
    void guarded(const std::function<void()>& read);
    /// If the recipe keeps to some rows, the source must still give `withinOf`, unless that is
    /// null.
    void load(const std::optional<Options>& thenRun,
              const std::shared_ptr<const DatasetInfo>& withinOf);
    void setData(std::shared_ptr<const OpenData> data);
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
    /// A dataset for which the row numbers of the recipe's `within` are right; or null.
    std::shared_ptr<const DatasetInfo> m_withinOf;
    QString m_refusal;
    /// What the last offers were for.
    Retry m_retry;
    /// The encoding that the open file was listed with.
    std::string m_encoding;

    std::shared_ptr<const OpenData> m_data;
    /// What m_data was read from; null if that is not in the open catalogue.
    std::shared_ptr<const SourcePreview> m_loadedSource;
    /// That of the file which the data and the runs are of.
    Listing m_dataListing;
    bool m_isReturning = false;
    std::shared_ptr<const RowSet> m_selection;
    RunList m_runs;
    Guard m_guard;
    /// The number of run(), or 0.
    int m_shown = 0;
    Timeline m_timeline;
    /// Whether the timeline shows the run under way rather than run().
    bool m_timelineIsLive = false;
    Options m_liveOptions;

    JobRunner m_lister;
    JobRunner m_reader;
    JobRunner m_clusterer;
};

} // namespace lloydscope
