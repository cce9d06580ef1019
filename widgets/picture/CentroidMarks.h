#pragma once

#include "widgets/Lettering.h"
#include "widgets/picture/CentroidTrails.h"
#include "widgets/picture/RowPaint.h"
#include "widgets/picture/Scene.h"

namespace lloydscope {

/// One run's centroids in one arrangement of the rows: their discs, numbers and trails.
class CentroidMarks {
public:
    /// Where the projection takes the centroids.
    void place(const History& history, const Snapshot& snapshot, const Projection& projection);
    /// At the mean place of their members.
    void place(const History& history, const Snapshot& snapshot,
               const std::shared_ptr<const Placement>& placement);

    void paint(Scene& scene, const RowPaint& paint, const Box& box, bool withTrails) const;
    /// The numbers of those that no nearer one covers.
    std::vector<Lettering::Badge> badges(const Camera& camera, const RowPaint& paint) const;
    /// What is left out because K is large; else empty.
    QString omission(bool withTrails) const;

private:
    void begin(const History& history, const Snapshot& snapshot);
    Scene::DotSize size() const;

    int m_k = 0;
    int m_iteration = 0;
    /// One per cluster; none when there are too many.
    std::vector<std::array<float, 3>> m_places;
    CentroidTrails m_trails;
    bool m_hasTrails = false;
};

} // namespace lloydscope
