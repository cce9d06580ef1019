#pragma once

#include "core/base/Monitor.h"

#include <QObject>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>

#include <condition_variable>
#include <memory>
#include <optional>

// How the window's work gets to other threads and back. Only a Job is for those threads: all else
// is used on one thread, where every signal and delivery arrives.
namespace lloydscope {

class Lane;

/// Hands a worker's result over: made on the worker, called on the scheduler's thread.
using Delivery = std::function<void()>;

/// A job as its worker sees it.
class Job {
public:
    Job();

    Monitor& monitor() { return m_monitor; }

    /// Offers an interim result. It replaces one that has not been delivered yet.
    void publish(Delivery update);
    /// Whether the last interim result still waits, so that making another would be wasted.
    bool hasUpdateWaiting();

private:
    friend class Lane;

    struct News {
        std::optional<Phase> phase;
        double fraction = 0;
        Delivery update;
    };
    News takeNews();

    std::mutex m_mutex;
    News m_news;
    Monitor m_monitor;
};

/// The threads that all lanes share, and the timer that collects their progress and interim
/// results, so that a fast worker cannot flood the event loop. It must outlive its lanes.
class Scheduler {
public:
    Scheduler();

    /// Whether no lane is busy.
    bool isIdle() const;
    /// Whether a worker is still at a job, be that an abandoned one.
    bool isWorking() const { return m_pool.activeThreadCount() > 0; }

private:
    friend class Lane;

    void deliverNews();

    QThreadPool m_pool;
    QTimer m_newsTimer;
    QList<QPointer<Lane>> m_lanes;
};

/// Jobs of one kind, done one after the other. Only the newest is heard: whatever an older one
/// reports or returns is dropped. A lane never waits for another.
class Lane : public QObject {
    Q_OBJECT

public:
    /// May throw: Cancelled becomes cancelled(), anything else failed().
    using Work = std::function<Delivery(Job&)>;
    using OnFailure = std::function<void(const QString& message)>;

    explicit Lane(Scheduler& scheduler, QObject* parent = nullptr, const OnFailure& onFailure = {});
    /// Abandons the job and waits for its worker.
    ~Lane() override;

    /// Abandons the current job. The new one starts when that has let go of its memory.
    void start(Work work);
    /// Lets the current job finish and be heard first. Of the work that waits for it, only the last
    /// is done, so a stream of requests is answered as often as there is time for.
    void queue(Work work);
    /// The same for a job without interim results: `use` gets what `compute(monitor)` returns.
    void start(auto compute, auto use) { start(chain(std::move(compute), std::move(use))); }
    void queue(auto compute, auto use) { queue(chain(std::move(compute), std::move(use))); }

    /// Asks the job to stop, which may take one last step; a second call cuts that short too. The
    /// job is still heard, since it may have something to keep.
    void cancel();
    /// Stops the job without a last step, and hears no more of it.
    void abandon();
    /// Blocks until the worker is done.
    void wait();

    bool isBusy() const { return m_job != nullptr; }
    /// Whether the job has been cancelled, and has yet to end.
    bool isStopping() const { return m_job && m_job->monitor().isCancelled(); }

signals:
    void progressed(lloydscope::Phase phase, double fraction);
    void failed(const QString& message);
    void cancelled();
    /// At the end of a job this follows its delivery, failed() or cancelled().
    void busyChanged();

private:
    friend class Scheduler;

    static Work chain(auto compute, auto use) {
        return [compute = std::move(compute), use = std::move(use)](Job& job) mutable -> Delivery {
            return [use, result = compute(job.monitor())] { use(result); };
        };
    }

    void abandonJob();
    void workOff();
    Delivery perform(const Work& work, Job& job);
    void finish(const std::shared_ptr<Job>& job, const Delivery& delivery);
    void deliverNews();

    Scheduler& m_scheduler;
    /// The one that is heard, or null.
    std::shared_ptr<Job> m_job;
    Work m_queued;

    // These are shared with the worker.
    std::mutex m_mutex;
    std::condition_variable m_workerLeft;
    std::function<void()> m_nextTask;
    bool m_hasWorker = false;
};

/// The work that a user waits for and may cancel: listing a file, reading from it, and a run.
class Activity : public QObject {
    Q_OBJECT

public:
    explicit Activity(Scheduler& scheduler);

    Lane lister;
    /// Reads previews and data alike, so that the user's latest wish ends the one before.
    Lane reader;
    Lane clusterer;
    /// Whether the file being listed has yet to replace the catalogue.
    bool awaitsCatalogue = false;

    bool isListing() const { return lister.isBusy(); }
    /// An outline can be used, so listing counts only until there is one.
    bool isReading() const { return reader.isBusy() || (isListing() && awaitsCatalogue); }
    bool isRunning() const { return clusterer.isBusy(); }
    bool isBusy() const { return isListing() || isReading() || isRunning(); }

    /// Stops reading, and stops a run, which keeps its finished iterations. A fast start first
    /// assigns the rows once, unless this is called again.
    void cancel();
    /// Stops all three at once, and keeps nothing.
    void abandon();

signals:
    /// isListing(), isReading() or isRunning() may have changed. When work ends, this comes last.
    void changed();
    /// Of the work that the user waits for first.
    void progressed(lloydscope::Phase phase, double fraction);
    /// A cancel came before there was anything to keep.
    void cancelled();
    /// Whole sentences, for the user.
    void failed(const QString& message);
};

} // namespace lloydscope
