#pragma once

#include "app/jobs/JobRunner.h"
#include "app/jobs/OpenData.h"
#include "app/jobs/Timeline.h"

namespace lloydscope {

/// The open file, its chosen dataset, and the run on that. Reading and clustering happen on worker
/// threads; everything here is used, and every signal arrives, on the thread that made the session.
///
/// What is open stays until its successor has arrived, so a file that cannot be opened or a run
/// that fails costs nothing. Destroying a session cancels its work.
class Session : public QObject {
    Q_OBJECT

public:
    Session();

    /// Null while nothing is open. The examples are a catalogue with an empty file name.
    const std::shared_ptr<const Catalogue>& catalogue() const { return m_catalogue; }
    /// Null until a dataset has been read.
    const std::shared_ptr<const OpenData>& data() const { return m_data; }
    /// The last run that ended, or null. While another is under way, the timeline shows that.
    const std::shared_ptr<const Run>& run() const { return m_run; }
    Timeline& timeline() { return m_timeline; }
    const Timeline& timeline() const { return m_timeline; }

    /// What a user should know about the data and the run, as whole sentences.
    QStringList notes() const;

    bool isReading() const { return m_reader.isBusy(); }
    bool isRunning() const { return m_clusterer.isBusy(); }
    bool isBusy() const { return isReading() || isRunning(); }

    /// Lists a file and reads `dataset`, or else its likeliest matrix. A run file brings back its
    /// run, unless a dataset is named.
    void openFile(const QString& file, const QString& dataset = {});
    void openExample(const QString& name);
    /// Reads another dataset of the open catalogue.
    void chooseDataset(const QString& dataset);
    void close();

    /// Replaces a run that is under way.
    void startRun(const Options& options);
    /// Stops reading, and stops a run, which keeps its finished iterations.
    void cancel();

signals:
    /// A file has turned out to be readable; `file` is absolute.
    void fileOpened(const QString& file);
    void catalogueChanged();
    void dataChanged();
    void runChanged();
    /// The run came from a run file. Follows runChanged().
    void runReopened();
    /// isReading() or isRunning() may have changed. When work ends, this comes last.
    void activityChanged();
    void progressed(lloydscope::Phase phase, double fraction);
    /// A cancel came before there was anything to keep.
    void cancelled();
    /// Whole sentences, for the user.
    void failed(const QString& message);

private:
    void setCatalogue(std::shared_ptr<const Catalogue> catalogue);
    void setData(std::shared_ptr<const OpenData> data);
    void adopt(ReopenedRun reopened);
    void claimTimeline();
    void restoreTimeline();

    std::shared_ptr<const Catalogue> m_catalogue;
    std::shared_ptr<const OpenData> m_data;
    std::shared_ptr<const Run> m_run;
    Timeline m_timeline;
    /// Whether the timeline shows the run under way rather than m_run.
    bool m_timelineIsLive = false;
    JobRunner m_reader;
    JobRunner m_clusterer;
};

} // namespace lloydscope
