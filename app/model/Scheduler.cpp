#include "app/jobs/JobRunner.h"

#include "core/data/Error.h"

#include <sys/resource.h>
#include <unistd.h>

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

JobRunner::JobRunner(QObject* parent) : QObject(parent) {
    m_worker.setMaxThreadCount(1);
    m_newsTimer.setSingleShot(true);
    m_newsTimer.setInterval(newsInterval);
    connect(&m_newsTimer, &QTimer::timeout, this, &JobRunner::deliverNews);
}

JobRunner::~JobRunner() {
    cancel();
    wait();
}

void JobRunner::start(Work work) {
    cancel();
    m_job = std::make_shared<Job>();
    m_worker.start([this, job = m_job, number = ++m_number, work = std::move(work)] {
        QMetaObject::invokeMethod(
            this, [this, number, delivery = perform(work, *job)] { finish(number, delivery); },
            Qt::QueuedConnection);
    });
    m_newsTimer.start();
    emit busyChanged();
}

void JobRunner::queue(Work work) {
    if (isBusy())
        m_queued = std::move(work);
    else
        start(std::move(work));
}

void JobRunner::cancel() {
    m_queued = nullptr;
    if (m_job)
        m_job->monitor().cancel();
}

void JobRunner::abandon() {
    if (!m_job)
        return;
    cancel();
    m_job.reset();
    ++m_number;
    emit busyChanged();
}

void JobRunner::wait() {
    m_worker.waitForDone();
}

Delivery JobRunner::perform(const Work& work, Job& job) {
    giveWayToTheWindow();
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

void JobRunner::finish(std::uint64_t number, const Delivery& delivery) {
    if (number != m_number)
        return;
    delivery();
    // The delivery may have started the next job, and then the runner was never idle.
    if (number != m_number)
        return;
    m_job.reset();
    if (m_queued)
        start(std::exchange(m_queued, nullptr));
    else
        emit busyChanged();
}

void JobRunner::deliverNews() {
    // The result of a cancelled job is about to come, and should not queue behind another frame.
    if (!m_job || m_job->monitor().isCancelled())
        return;
    const std::uint64_t number = m_number;
    const Job::News news = m_job->takeNews();
    if (news.update)
        news.update();
    if (news.phase && number == m_number)
        emit progressed(*news.phase, news.fraction);
    // Listeners draw just after this returns. The interval counts from the end of that, so that
    // even slow frames leave time for the user's input and for the work.
    QTimer::singleShot(untilDrawing, &m_newsTimer, qOverload<>(&QTimer::start));
}

} // namespace lloydscope
