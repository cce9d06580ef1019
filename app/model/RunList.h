#pragma once

#include "app/jobs/FinishedRun.h"
#include "app/jobs/JobRunner.h"
#include "core/data/FileStamp.h"
#include "core/kmeans/Moment.h"

#include <list>

namespace lloydscope {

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

/// The finished runs on the datasets of one source, oldest first. Use it from one thread.
///
/// Beside the run that is shown, only the latest ones stay whole in memory. Of the others, the
/// matrix is shelved and the history goes to a temporary file.
class RunList : public QObject {
    Q_OBJECT

public:
    RunList();

    const std::list<KeptRun>& all() const { return m_runs; }
    bool empty() const { return m_runs.empty(); }
    /// Null if there is none, as for 0.
    const KeptRun* find(int number) const;
    /// The one shown last, but for `except`; or null.
    const KeptRun* latest(int except = 0) const;
    /// Whether runs on this source can join the list.
    bool admits(const SourceAddress& source) const;
    int unsaved() const;
    /// Whether all runs are safe. Unlike unsaved(), it looks at their files.
    bool isSafe() const;
    /// Rises when a run is added or changed.
    std::uint64_t revision() const;
    /// The workspace that the list was read from or last saved as; else empty.
    const std::string& workspaceFile() const { return m_workspaceFile; }
    /// Whether another file has that name now, or it has been written to.
    bool hasWorkspaceChanged() const;

    /// Returns its number. A run that the list has already, bit for bit, is merged into that one,
    /// unless the two give a cluster different names.
    int add(KeptRun run);
    /// With the numbers and names that they have.
    void replace(std::vector<KeptRun> runs, const std::string& workspaceFile = {});
    void remove(int number);
    /// An empty name gives "Run 3" again, and one that is taken gets a count.
    void rename(int number, const QString& name);
    void setNames(int number, ClusterNames names);
    void setIteration(int number, int iteration);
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

    /// What the runs and the data that are not shown may take together.
    void setSpareBytes(double bytes) { m_spareBytes = bytes; }
    /// Says what is shown now, and frees memory in the background. Either may be none.
    void makeRoom(int shown, const OpenData* data);
    bool isMakingRoom() const { return m_shelver.isBusy(); }

signals:
    void changed();

private:
    KeptRun* edit(int number);
    void merge(KeptRun& kept, const KeptRun& twin);
    void touch(KeptRun& run);
    std::string freeName(const std::string& wanted, int number) const;

    std::list<KeptRun> m_runs;
    int m_lastNumber = 0;
    std::uint64_t m_clock = 0;
    std::string m_workspaceFile;
    std::optional<FileStamp> m_workspaceStamp;
    double m_spareBytes;
    JobRunner m_shelver;
};

/// Whether the rows of both can be paired by number. pairingWarning() tells if that is doubtful.
bool haveSameRows(const SourceInfo& one, const SourceInfo& other);

} // namespace lloydscope
