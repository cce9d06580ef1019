#include "app/model/Mapper.h"

#include "core/prepare/FitProjection.h"

namespace lloydscope {

Mapper::Mapper(Scheduler& scheduler, const Document& document)
    : m_document(document), m_lane(scheduler) {
    connect(&m_lane, &Lane::progressed, this, &Mapper::progressed);
    connect(&m_lane, &Lane::busyChanged, this, &Mapper::busyChanged);
    connect(&m_lane, &Lane::failed, this, [this](const QString& message) {
        dropUnsettled();
        emit failed(tr("There is no map. %1").arg(message));
    });
    connect(&document, &Document::dataClosing, this, [this] {
        m_lane.abandon();
        m_settling.reset();
        m_settled.reset();
    });
}

bool Mapper::isOffered() const {
    const auto& data = m_document.data();
    return canLayOut() || (data && data->map->get());
}

bool Mapper::canLayOut() const {
    const auto& data = m_document.data();
    return data && data->dataset && data->info.columns() > 3;
}

MapOptions Mapper::options() const {
    const auto map = m_document.data() && !isBusy() ? m_document.data()->map->get() : nullptr;
    return map ? map->options : m_options;
}

void Mapper::require() {
    if (placement() || isBusy() || !isOffered())
        return;
    if (const auto map = m_document.data()->map->get())
        m_settled = std::make_shared<const Placement>(placeMap(map, Monitor()));
    else
        layOut(m_options);
}

void Mapper::layOut(const MapOptions& options) {
    m_options = options;
    const std::shared_ptr<const OpenData> data = m_document.data();
    m_lane.start([this, options, dataset = data->dataset, home = data->map](Job& job) -> Delivery {
        Monitor& monitor = job.monitor();
        Stopwatch sinceShown;
        const auto show = [&](const std::function<PointCloud()>& fetch) {
            // The picture glides from one to the next, so a few a second are enough.
            if (sinceShown.seconds() < 0.4 || job.hasUpdateWaiting())
                return;
            job.publish([this, frame = std::make_shared<const Placement>(placeMap(
                                   std::make_shared<const PointCloud>(fetch()), monitor))] {
                m_settling = frame;
                emit placed();
            });
            sinceShown.lap();
        };
        const auto map = std::make_shared<const RowMap>(fitMap(*dataset, options, monitor, show));
        return
            [this, home, map, whole = std::make_shared<const Placement>(placeMap(map, monitor))] {
                home->set(map);
                m_settling.reset();
                m_settled = whole;
                emit placed();
            };
    });
}

void Mapper::cancel() {
    if (!isBusy())
        return;
    m_lane.abandon();
    dropUnsettled();
}

void Mapper::dropUnsettled() {
    m_settling.reset();
    emit placed();
}

} // namespace lloydscope
