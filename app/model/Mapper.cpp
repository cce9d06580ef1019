#include "app/model/Mapper.h"

#include "core/prepare/FitProjection.h"

#include <utility>

namespace lloydscope {

Mapper::Mapper(Scheduler& scheduler, Document& document) : m_document(document), m_lane(scheduler) {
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
        m_map.reset();
    });
    connect(&document, &Document::dataChanged, this, [this] {
        if (const auto& data = m_document.data();
            data && std::exchange(m_source, data->info.source) != SourceAddress(data->info.source))
            m_options = {};
    });
    connect(&document, &Document::runChanged, this, [this] {
        // A saved run that has joined the list may have brought its map.
        const auto& data = m_document.data();
        if (data && (m_map || isBusy()) && data->map->get() != m_map) {
            placeStored();
            m_lane.abandon();
            dropUnsettled();
        }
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
    const auto map = m_document.data() ? m_document.data()->map->get() : nullptr;
    return map ? map->options : m_options;
}

void Mapper::require() {
    if (placement() || isBusy() || !isOffered())
        return;
    if (m_document.data()->map->get())
        placeStored();
    else
        start(m_options, false);
}

void Mapper::layOut(const MapOptions& options) {
    if (!m_map && m_document.data()->map->get())
        placeStored();
    start(options, true);
}

void Mapper::placeStored() {
    m_map = m_document.data()->map->get();
    m_settled = std::make_shared<const Placement>(placeMap(m_map, Monitor()));
}

void Mapper::start(const MapOptions& options, bool isByUser) {
    const std::shared_ptr<const OpenData> data = m_document.data();
    m_lane.start([this, options, isByUser, dataset = data->dataset,
                  home = data->map](Job& job) -> Delivery {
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
        return [this, home, map, isByUser,
                whole = std::make_shared<const Placement>(placeMap(map, monitor))] {
            home->set(map);
            m_settling.reset();
            m_settled = whole;
            m_map = map;
            if (isByUser) {
                m_options = map->options;
                m_document.runs().touchRunsWith(*home);
            }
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
