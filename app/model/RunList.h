#pragma once

#include "app/model/OpenData.h"
#include "app/model/Scheduler.h"
#include "core/analysis/RowMask.h"
#include "core/export/Result.h"
#include "core/kmeans/History.h"
#include "core/matrix/SourceWatch.h"
#include "core/raster/Colouring.h"
#include "core/store/RunFile.h"

#include <list>

namespace lloydscope {

/// A run that has ended, with what the window says about it.
struct FinishedRun {
    std::shared_ptr<const Run> run;
    /// Set if the clusters merely follow the rows' totals. It is among the run's warnings too.
    std::string totalsWarning;
    /// What a run file held for the iteration that it was saved at.
    std::shared_ptr<const RunDetails> details = {};
    int savedIteration = 0;
    ClusterNames names = {};
    Palette palette = {};
    /// Whether the history has been moved to a temporary file.
    bool isOnDisk = false;
    /// The run file that it, or its centroids, came from; else empty.
    std::string origin = {};
};

/// With its colours.
FinishedRun asFinished(std::shared_ptr<const Run> run);

/// The same, after warnOfTotals().
FinishedRun judgeRun(Run run, const Dataset& dataset);

/// What a run file had for this iteration, and the data's map. Null if there is neither.
std::shared_ptr<const RunDetails> detailsOf(const OpenData& data, const FinishedRun& finished,
                                            int iteration);

/// `shown` is an iteration of the run.
Result resultOf(const std::shared_ptr<const OpenData>& data, const FinishedRun& finished,
                Snapshot shown);

/// A run in the list, with its data. Any thread may use a copy.
struct KeptRun {
    /// From 1.
    int number = 0;
    std::string name = {};
    /// Shared by the runs on the same matrix.
    std::shared_ptr<const OpenData> data = {};
    FinishedRun finished = {};
    /// The one that was shown last.
    int iteration = 0;

    /// A file that holds the run as it now is, or empty.
    std::string savedIn = {};
    /// Of that file when it was read or written.
    std::optional<FileStamp> savedStamp = {};
    /// A plain run file with its rows, or empty.
    std::string runFile = {};
    /// These rise when it is changed and when it is shown, and no two runs share a value.
    std::uint64_t revision = 0;
    std::uint64_t lastShown = 0;

    const RowChoice& within() const { return data->info.recipe.within; }
    /// Whether `savedIn` is still on disk as it was.
    bool isSafe() const { return !savedIn.empty() && savedStamp && stampOf(savedIn) == savedStamp; }
    Moment moment() const;
    /// At that iteration, which may take a while to wind to. Throws Cancelled.
    Result result(const Monitor& monitor) const;
};

/// The finished runs on the datasets of one source, oldest first, and the annotations of their
/// rows. Use it from one thread.
///
/// Beside the run that is shown, only the latest ones stay whole in memory. Of the others, the
/// matrix is shelved and the history goes to a temporary file.
class RunList : public QObject {
    Q_OBJECT

public:
    explicit RunList(Scheduler& scheduler);

    const std::list<KeptRun>& all() const { return m_runs; }
    bool empty() const { return m_runs.empty(); }
    /// Null if there is none, as for 0.
    const KeptRun* find(int number) const;
    /// The one shown last, but for `except`; or null.
    const KeptRun* latest(int except = 0) const;
    /// Whether runs on this source can join the list.
    bool admits(const SourceAddress& source) const;
    const OwnAnnotations& annotations() const { return m_annotations; }
    /// How many runs the data lies within.
    int depthOf(const DatasetInfo& data) const;
    /// The runs that are not saved; at least 1 if an annotation is not.
    int unsaved() const;
    /// Whether all runs and annotations are safe. Unlike unsaved(), it looks at their files.
    bool isSafe() const;
    /// Whether each is in the workspace on disk, or follows from the names in a run file.
    bool areAnnotationsSafe() const;
    /// Rises when a run is added or changed, and when an annotation is.
    std::uint64_t revision() const;
    /// Changes with each ended().
    std::uint64_t identity() const { return m_identity; }
    /// The workspace that the list was read from or last saved as; else empty.
    const std::string& workspaceFile() const { return m_workspaceFile; }
    /// Whether another file has that name now, or it has been written to.
    bool hasWorkspaceChanged() const;

    /// Returns its number. A run that the list has already, bit for bit, is merged into that one,
    /// unless the two give a cluster different names.
    int add(KeptRun run);
    /// With the numbers and names that they have.
    void replace(std::vector<KeptRun> runs, const std::string& workspaceFile = {},
                 const OwnAnnotations& annotations = {});
    /// The annotations go with the last run, since no workspace could hold them.
    void remove(int number);
    /// An empty name gives "Run 3" again, and one that is taken gets a count.
    void rename(int number, const QString& name);
    void setNames(int number, ClusterNames names);
    /// Either may be null, to add one or to remove one.
    void exchangeAnnotation(const std::shared_ptr<const OwnAnnotation>& old,
                            const std::shared_ptr<const OwnAnnotation>& annotation);
    /// It is not saved, so the run does not count as changed.
    void setPalette(int number, const Palette& palette);
    void setIteration(int number, int iteration);
    /// The runs whose data has this map are no longer saved as they are.
    void touchRunsWith(const SharedMap& map);
    void markShown(int number);
    /// In every run that has it.
    void exchangeData(const std::shared_ptr<const OpenData>& old,
                      const std::shared_ptr<const OpenData>& data);
    /// Drops the stored text that these options would decode anew.
    void decodeAs(const ReadOptions& reading);
    /// Gives it to the runs on the same matrix, if it has that.
    void share(const std::shared_ptr<const OpenData>& data);
    /// `file`, with this stamp, now holds the runs that had these revisions, and no others. Only a
    /// workspace holds their names.
    void markSaved(const std::string& file, const std::optional<FileStamp>& stamp,
                   const std::vector<std::uint64_t>& revisions, bool isWorkspace);

    /// The workspace that is about to be marked as saved holds these.
    void markAnnotationsSaved(OwnAnnotations saved) { m_savedAnnotations = std::move(saved); }
    /// A run file of this result has been written, from whose names its annotation may follow.
    void markAnnotationImplied(const Result& result);

    /// What the runs and the data that are not shown may take together.
    void setSpareBytes(double bytes) { m_spareBytes = bytes; }
    /// Says what is shown now, and frees memory in the background. Either may be none.
    void makeRoom(int shown, const OpenData* data);
    bool isMakingRoom() const { return m_shelver.isBusy(); }

signals:
    void changed();
    /// The runs and annotations so far are gone, and others may have taken their place.
    void ended();

private:
    KeptRun* edit(int number);
    void merge(KeptRun& kept, const KeptRun& twin);
    void touch(KeptRun& run);
    void annotateByNames(const KeptRun& run);
    void resetAnnotations(const OwnAnnotations& annotations);
    bool areAnnotationsSaved() const;
    std::string freeName(const std::string& wanted, int number) const;

    std::list<KeptRun> m_runs;
    int m_lastNumber = 0;
    std::uint64_t m_clock = 0;
    std::string m_workspaceFile;
    std::optional<FileStamp> m_workspaceStamp;
    OwnAnnotations m_annotations;
    /// Those in the workspace, and those that opening a run's file would make again.
    OwnAnnotations m_savedAnnotations;
    OwnAnnotations m_impliedAnnotations;
    std::uint64_t m_annotationRevision = 0;
    std::uint64_t m_identity = 0;
    double m_spareBytes;
    Lane m_shelver;
};

/// Whether the rows of both can be paired by number. pairingWarning() tells if that is doubtful.
bool haveSameRows(const SourceInfo& one, const SourceInfo& other);

/// The line that makes a run of the list again, after the runs that it lies within. Throws Error,
/// with the reason, for a run that no line makes.
std::string commandFor(const RunList& list, const KeptRun& run);

// Between run files and the list, in SavedRuns.cpp. For a worker; each throws Cancelled or Error.

/// All that a run file held, with the data of the run that it showed.
struct Reopened {
    std::vector<KeptRun> runs;
    int shown = 0;
    /// The source's; without the source, just that run's dataset.
    Catalogue catalogue = {};
    /// Null for a plain run file.
    std::shared_ptr<const SavedView> view = {};
    std::shared_ptr<const RowMask> selection = {};
    OwnAnnotations annotations = {};
    /// Why there is only one run of a workspace; else empty.
    std::string damage = {};
};

/// Reads a run file, and its source too if that is unchanged and where it was or beside the run
/// file. Otherwise, or on cancel while the source is read, the run comes with its preview.
Reopened reopenRuns(const std::string& file, const ReadOptions& reading, const SourceOpener& open,
                    Monitor& monitor);

/// The one run that a run file shows, with its data, for a list of runs on the source of `data`.
/// It is an Error if that does not hold the run's data.
KeptRun readRunOf(const std::shared_ptr<const OpenData>& data, const std::string& file,
                  const SourceOpener& open, Monitor& monitor);

/// `selection` may be null, and has rows of the run numbered `shown`.
Workspace workspaceOf(const std::vector<KeptRun>& runs, int shown, const RowMask* selection,
                      const SavedView& view, Monitor& monitor);

} // namespace lloydscope
