#pragma once

#include "core/data/Monitor.h"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <memory>
#include <optional>

namespace lloydscope {

/// Hands a worker's result over: made on the worker, called on the runner's thread.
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
    friend class JobRunner;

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

/// Runs numbered jobs, one after the other, on a worker thread. Only the newest job is heard:
/// whatever an older one reports or returns is dropped. Progress and interim results are collected
/// by a timer, so a fast worker cannot flood the event loop.
///
/// Use it from one thread; all signals and deliveries arrive there.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// May throw: Cancelled becomes cancelled(), anything else failed().
    using Work = std::function<Delivery(Job&)>;

    explicit JobRunner(QObject* parent = nullptr);
    /// Cancels the job and waits for its worker.
    ~JobRunner() override;

    /// Abandons the current job. The new one starts when that has let go of its memory.
    void start(Work work);
    /// Lets the current job finish and be heard first. Of the work that waits for it, only the last
    /// is done, so a stream of requests is answered as often as there is time for.
    void queue(Work work);
    /// Asks the job to stop. It is still heard, since it may have something to keep.
    void cancel();
    /// Asks the job to stop, and hears no more of it.
    void abandon();
    /// Blocks until the worker is done.
    void wait();

    bool isBusy() const { return m_job != nullptr; }

signals:
    void progressed(lloydscope::Phase phase, double fraction);
    void failed(const QString& message);
    void cancelled();
    /// At the end of a job this follows its delivery, failed() or cancelled().
    void busyChanged();

private:
    Delivery perform(const Work& work, Job& job);
    void finish(std::uint64_t number, const Delivery& delivery);
    void deliverNews();

    QThreadPool m_worker;
    QTimer m_newsTimer;
    std::shared_ptr<Job> m_job;
    Work m_queued;
    std::uint64_t m_number = 0;
};

} // namespace lloydscope
