#include "app/model/Sweeper.h"

#include "core/pipeline/PreparedData.h"

#include <utility>

namespace lloydscope {

Sweeper::Sweeper(Scheduler& scheduler, const Activity& activity, const Document& document,
                 const SourceBrowser& browser, Loader& loader)
    : m_activity(activity),
      m_document(document),
      m_browser(browser),
      m_loader(loader),
      m_lane(scheduler) {
    connect(&m_lane, &Lane::busyChanged, this, &Sweeper::busyChanged);
    connect(&m_lane, &Lane::progressed, this, &Sweeper::progressed);
    connect(&m_lane, &Lane::failed, this, &Sweeper::failed);
    connect(&activity, &Activity::changed, this, &Sweeper::startIfReady);
    connect(&document, &Document::dataClosing, &m_lane, &Lane::abandon);
}

void Sweeper::start(std::vector<int> ks, const Options& options) {
    m_loader.applyRecipe();
    m_ks = std::move(ks);
    m_options = options;
    emit busyChanged();
    startIfReady();
}

void Sweeper::cancel() {
    if (!std::exchange(m_ks, {}).empty())
        emit busyChanged();
    m_lane.abandon();
}

void Sweeper::startIfReady() {
    if (m_ks.empty() || m_activity.isReading())
        return;
    const std::vector<int> ks = std::exchange(m_ks, {});
    if (!m_browser.isApplied()) {
        emit failed(m_browser.refusal().isEmpty() ? tr("No data has been read.")
                                                  : m_browser.refusal());
        emit busyChanged();
        return;
    }
    m_lane.start([this, ks, options = m_options, dataset = m_document.data()->dataset,
                  engine = m_document.data()->engine](Job& job) {
        const auto delivery = [this](const Sweep& soFar) -> Delivery {
            return [this, soFar] { emit swept(soFar); };
        };
        return delivery(PreparedData(dataset, engine.get())
                            .sweep(ks, options, job.monitor(),
                                   [&](const Sweep& soFar) { job.publish(delivery(soFar)); }));
    });
}

} // namespace lloydscope
