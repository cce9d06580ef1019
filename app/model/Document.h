#pragma once

#include "app/model/ChosenGpu.h"
#include "app/model/RunList.h"

namespace lloydscope {

/// The data that a recipe has made of a source, the runs on that source's file, and the run that
/// is shown or under way.
///
/// The runs stay until data of another file has arrived, so looking at another source, a file that
/// cannot be opened, a wrong recipe or a run that fails costs nothing.
class Document : public QObject {
    Q_OBJECT

public:
    Document(Scheduler& scheduler, Activity& activity);

    /// Null until a recipe has been applied. It may be of an earlier source or recipe.
    const std::shared_ptr<const OpenData>& data() const { return m_data; }
    RunList& runs() { return m_runs; }
    const RunList& runs() const { return m_runs; }
    /// The run of the list that is shown, or null. While another is under way, views show that.
    const KeptRun* shownRun() const { return m_runs.find(m_shown); }
    /// All that is known of it; empty without one.
    const FinishedRun& finished() const;
    const std::shared_ptr<const Run>& run() const { return finished().run; }
    bool isRunning() const { return m_activity.isRunning(); }
    /// Whether a fast start has been cancelled, and has yet to assign the rows.
    bool isEndingStart() const;
    /// Whether other data would take a run out of sight.
    bool holdsRun() const { return run() || isRunning(); }

    /// These are of the run whose history was last announced.
    const Options& shownOptions() const;
    Palette palette() const { return m_isLive ? Palette() : finished().palette; }
    ClusterNames names() const { return m_isLive ? ClusterNames() : finished().names; }

    /// What the data lacks, and what makes its run doubtful, as whole sentences.
    QStringList warnings() const;
    /// What a user should know of how the run went, as whole sentences.
    QStringList notes() const;
    /// The same for what asks nothing of a user: where the data and the run come from.
    QStringList remarks() const;

    /// openRows(), with the GPU that is chosen lent to each source. Any thread may use it.
    SourceOpener opener() const;
    /// Only the engine, the first GPU and its memory count.
    void chooseGpu(const Options& options) { m_gpu->choose(options); }

    /// Ends a run under way, and shows none. Data of another file empties the list.
    void setData(std::shared_ptr<const OpenData> data);
    /// Clusters data(), in place of a run that is under way. `seeds` are rows in the matrix's
    /// units; if there are any, they set K and make it a textbook run, which is shown from its
    /// first iteration.
    void startRun(Options options, std::vector<double> seeds = {});
    /// Puts a run on data() into the list, and returns its number.
    int keep(const FinishedRun& ended);
    /// Shows a run of the list that is on data().
    void showRun(int number);
    void removeRun(int number);
    /// Those of the clusters of a run in the list. It leaves the annotation to Annotator.
    void setNames(int number, ClusterNames names);
    /// Gives a run of the list other colours.
    void recolour(int number, const Palette& palette);
    /// Notes the iteration that run() is to come back at.
    void noteIteration(int iteration);
    /// Reports the failure of a command that needs a source, or its matrix.
    void failForLackOfData();

signals:
    /// Whatever refers to its rows must let go of them.
    void dataClosing();
    void dataChanged();
    /// Its data is ready, and a run begins.
    void runStarted();
    void runChanged();
    /// Of the run shown. Also emitted when that has changed, and with it perhaps the palette.
    void namesChanged();

    /// These announce the history that views are to show. They come before runChanged().
    void historyCleared();
    /// The history that follows is to be shown at its first iteration, and not at its end.
    void historyHeld();
    void historyExtended(const lloydscope::History& history);
    /// `iteration` is the one to go to, or 0.
    void historyCompleted(const std::shared_ptr<const lloydscope::Run>& run, int iteration);

private:
    void goLive();
    void returnFromLive();

    Activity& m_activity;
    std::shared_ptr<ChosenGpu> m_gpu = std::make_shared<ChosenGpu>();
    std::shared_ptr<const OpenData> m_data;
    RunList m_runs;
    /// The number of run(), or 0.
    int m_shown = 0;
    /// Whether views have the history of the run under way rather than that of run().
    bool m_isLive = false;
    Options m_liveOptions;
};

} // namespace lloydscope
