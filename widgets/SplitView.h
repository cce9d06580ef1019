#pragma once

#include "core/kmeans/Sweep.h"
#include "widgets/drawing/Canvas.h"

namespace lloydscope {

/// How clusters split as K grows: a column of dots for each K, joined where they share rows.
class SplitView : public Canvas {
public:
    void setPoints(const std::vector<SweepPoint>& points);

protected:
    Drawing draw() const override;
    QString toolTipAt(QPoint position) const override;

private:
    std::vector<SweepPoint> m_points;
};

} // namespace lloydscope
