#include "app/model/Scheduler.h"

#include "core/base/Error.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

constexpr std::chrono::milliseconds newsInterval(80);
constexpr std::chrono::milliseconds untilDrawing(20);

/// Work that fills every core would otherwise stretch each frame, and Cancel waits for the frame.
/// Linux keeps a niceness per thread, which threads started from here inherit; it ignores Qt's
/// priorities.
void giveWayToTheWindow() {
    constexpr int niceness = 10;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, getpid()) + niceness);
}

} // namespace

Job::Job()
    : m_monitor([this](Phase phase, double fraction) {
          const std::scoped_lock lock(m_mutex);
          m_news.phase = phase;
          m_news.fraction = fraction;
      }) {}

void Job::publish(Delivery update) {
    const std::scoped_lock lock(m_mutex);
    m_news.update = std::move(update);
}

bool Job::hasUpdateWaiting() {
    const std::scoped_lock lock(m_mutex);
    return bool(m_news.update);
}

Job::News Job::takeNews() {
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_news, {});
}

Scheduler::Scheduler() {
    m_newsTimer.setSingleShot(true);
    m_newsTimer.setInterval(newsInterval);
    m_newsTimer.callOnTimeout(&m_newsTimer, [this] { deliverNews(); });
}

bool Scheduler::isIdle() const {
    return std::ranges::none_of(m_lanes, [](const Lane* lane) { return lane->isBusy(); });
}

void Scheduler::deliverNews() {
    // A copy, since a listener may make or destroy lanes.
    for (const QList<QPointer<Lane>> lanes = m_lanes; Lane* lane : lanes) {
        if (lane)
            lane->deliverNews();
    }
    // Listeners draw just after this returns. The interval counts from the end of that, so that
    // even slow frames leave time for the user's input and for the work.
    QTimer::singleShot(untilDrawing, &m_newsTimer, [this] {
        if (!isIdle())
            m_newsTimer.start();
    });
}

Lane::Lane(Scheduler& scheduler, QObject* parent, const OnFailure& onFailure)
    : QObject(parent), m_scheduler(scheduler) {
    scheduler.m_lanes << this;
    // A lane takes one thread at most, so none can starve another. Threads are made on demand.
    scheduler.m_pool.setMaxThreadCount(int(scheduler.m_lanes.size()));
    if (onFailure)
        connect(this, &Lane::failed, this, onFailure);
}

Lane::~Lane() {
    abandonJob();
    wait();
    m_scheduler.m_lanes.removeOne(this);
}

void Lane::start(Work work) {
    abandonJob();
    m_job = std::make_shared<Job>();
    std::function<void()> task = [this, job = m_job, work = std::move(work)] {
        QMetaObject::invokeMethod(
            this, [this, job, delivery = perform(work, *job)] { finish(job, delivery); },
            Qt::QueuedConnection);
    };
    {
        const std::scoped_lock lock(m_mutex);
        m_nextTask.swap(task);
        if (!std::exchange(m_hasWorker, true))
            m_scheduler.m_pool.start([this] { workOff(); });
    }
    if (!m_scheduler.m_newsTimer.isActive())
        m_scheduler.m_newsTimer.start();
    emit busyChanged();
}

void Lane::queue(Work work) {
    if (isBusy())
        m_queued = std::move(work);
    else
        start(std::move(work));
}

void Lane::cancel() {
    m_queued = nullptr;
    if (isStopping())
        m_job->monitor().abandon();
    else if (m_job)
        m_job->monitor().cancel();
}

void Lane::abandon() {
    if (!m_job)
        return;
    abandonJob();
    m_job.reset();
    emit busyChanged();
}

void Lane::wait() {
    std::unique_lock lock(m_mutex);
    m_workerLeft.wait(lock, [this] { return !m_hasWorker; });
}

void Lane::abandonJob() {
    m_queued = nullptr;
    if (m_job)
        m_job->monitor().abandon();
}

/// Runs on the worker.
void Lane::workOff() {
    giveWayToTheWindow();
    std::unique_lock lock(m_mutex);
    while (std::function<void()> task = std::exchange(m_nextTask, nullptr)) {
        lock.unlock();
        task();
        task = nullptr;
        lock.lock();
    }
    m_hasWorker = false;
    m_workerLeft.notify_all();
}

Delivery Lane::perform(const Work& work, Job& job) {
    QString message;
    try {
        job.monitor().throwIfCancelled();
        return work(job);
    } catch (const Cancelled&) {
        return [this] { emit cancelled(); };
    } catch (const std::bad_alloc&) {
        message = tr("There is not enough memory. Close other programs or choose less data.");
    } catch (const std::exception& error) {
        message = QString::fromUtf8(error.what());
    }
    return [this, message] { emit failed(message); };
}

void Lane::finish(const std::shared_ptr<Job>& job, const Delivery& delivery) {
    if (job != m_job)
        return;
    delivery();
    // The delivery may have started the next job, and then the lane was never idle.
    if (job != m_job)
        return;
    m_job.reset();
    if (m_queued)
        start(std::exchange(m_queued, nullptr));
    else
        emit busyChanged();
}

void Lane::deliverNews() {
    const std::shared_ptr<Job> job = m_job;
    if (!job)
        return;
    const Job::News news = job->takeNews();
    // The result of a cancelled job is about to come, and should not queue behind another frame.
    if (news.update && !isStopping())
        news.update();
    if (news.phase && job == m_job)
        emit progressed(*news.phase, news.fraction);
}

Activity::Activity(Scheduler& scheduler)
    : lister(scheduler), reader(scheduler), clusterer(scheduler) {
    for (const Lane* lane : {&lister, &reader, &clusterer}) {
        connect(lane, &Lane::busyChanged, this, &Activity::changed);
        connect(lane, &Lane::cancelled, this, &Activity::cancelled);
        connect(lane, &Lane::failed, this, &Activity::failed);
        connect(lane, &Lane::progressed, this, [this, lane](Phase phase, double fraction) {
            const Lane* foremost = reader.isBusy()               ? &reader
                                   : isReading() || !isRunning() ? &lister
                                                                 : &clusterer;
            if (lane == foremost)
                emit progressed(phase, fraction);
        });
    }
}

void Activity::cancel() {
    for (Lane* lane : {&lister, &reader, &clusterer})
        lane->cancel();
}

void Activity::abandon() {
    for (Lane* lane : {&lister, &reader, &clusterer})
        lane->abandon();
}

} // namespace lloydscope
