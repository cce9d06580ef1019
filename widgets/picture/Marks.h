#pragma once

#include "widgets/picture/Picture.h"

namespace lloydscope {

/// The points of a picture with a placement: as a frame's image, as dots, or for want of a frame of
/// this view as a sample. Both arguments must outlive it; `frame` may be null.
class PointMarks {
public:
    PointMarks(const Picture& picture, const Frame* frame);

    bool isSample() const { return m_picture.needsFrame() && !m_isFramed; }
    /// `owner` keeps the frame alive for as long as the drawing shows its image.
    void draw(Drawing& drawing, std::span<const std::int32_t> labels,
              const std::shared_ptr<const Frame>& owner) const;
    /// The one that is drawn at or near `position`, or -1.
    std::int64_t pointAt(QPointF position) const;

private:
    struct Dot {
        std::int64_t point;
        QPointF centre;
        double nearness;
    };

    bool isImage() const { return m_isFramed && m_frame->isImage(); }
    /// Those of `points` that are in view, from far to near.
    std::vector<Dot> place(std::span<const std::int64_t> points) const;
    std::vector<Dot> dots() const;
    Dots rings(double diameter) const;

    const Picture& m_picture;
    const Placement& m_placement;
    const Frame* m_frame;
    bool m_isFramed;
};

/// Draws cross hairs around the chosen row.
void markRow(Drawing& drawing, QPointF centre);

} // namespace lloydscope
