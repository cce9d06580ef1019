#pragma once

#include "core/raster/DepthMap.h"
#include "widgets/picture/Picture.h"

namespace lloydscope {

/// The points of a 3-D view, of which near ones hide far ones. A few are dots. More are lit by the
/// eye-dome, and are drawn by the graphics card, by a rendering, or for want of one as a sample.
class SolidMarks {
public:
    /// So few points show no surface, and look better as round dots in their true colours.
    static constexpr std::int64_t mostDots = 2000;

    /// The picture must outlive it. `rendering` may be null.
    SolidMarks(const Picture& picture, std::shared_ptr<const Snapshot> snapshot,
               const std::shared_ptr<const Rendering>& rendering);

    bool isSample() const {
        return m_picture.needsRendering() && !m_rendering && !m_picture.isResident();
    }
    const DepthMap& depths() const { return *m_depths; }
    void draw(Drawing& drawing) const;
    /// The nearest one that is drawn at or near `position`, or -1.
    std::int64_t pointAt(QPointF position) const;

private:
    int labelOf(std::int64_t row) const {
        return m_snapshot->labels.empty() ? -1 : m_snapshot->labels[row];
    }
    bool areDots() const { return m_placement.points <= mostDots; }
    /// Fills m_spots and m_depths.
    void placeSample();
    Dots dots() const;
    Dots rings() const;

    const Picture& m_picture;
    const Placement& m_placement;
    RenderRequest m_content;
    std::shared_ptr<const Snapshot> m_snapshot;
    /// Null unless it is of this very view.
    std::shared_ptr<const Rendering> m_rendering;
    std::vector<DepthMap::Spot> m_spots;
    std::shared_ptr<const DepthMap> m_depths;
};

} // namespace lloydscope
