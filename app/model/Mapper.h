#pragma once

#include "app/model/Document.h"

namespace lloydscope {

/// Lays out the map of the document's data on a worker, and leaves it with that data. Nothing waits
/// for it, and other data ends it.
class Mapper : public QObject {
    Q_OBJECT

public:
    /// Make it before whatever asks it about new data.
    Mapper(Scheduler& scheduler, Document& document);

    /// Whether the data has a map, or a matrix that principal components cannot show whole.
    bool isOffered() const;
    /// Whether there is a matrix to lay out.
    bool canLayOut() const;
    bool isBusy() const { return m_lane.isBusy(); }
    /// The map as far as it has settled; null before its first epoch.
    const std::shared_ptr<const Placement>& placement() const {
        return m_settling ? m_settling : m_settled;
    }
    /// Those of the data's map, or else the last that the user has had laid out on its source.
    MapOptions options() const;

    /// Sees to it that there is a map. One that the data has is placed at once.
    void require();
    /// For the user. The data keeps its map until the new one is done, and then its runs count as
    /// changed.
    void layOut(const MapOptions& options);
    void cancel();

signals:
    /// placement() has changed. It is null again if the first map was cancelled or has failed.
    void placed();
    void progressed(lloydscope::Phase phase, double fraction);
    void busyChanged();
    void failed(const QString& message);

private:
    void start(const MapOptions& options, bool isByUser);
    void placeStored();
    void dropUnsettled();

    Document& m_document;
    /// The user's, which hold for all data of this source.
    MapOptions m_options;
    SourceAddress m_source;
    /// The one that m_settled places.
    std::shared_ptr<const RowMap> m_map;
    std::shared_ptr<const Placement> m_settling;
    std::shared_ptr<const Placement> m_settled;
    Lane m_lane;
};

} // namespace lloydscope
