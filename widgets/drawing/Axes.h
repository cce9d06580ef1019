#pragma once

#include "widgets/drawing/Drawing.h"

#include <QFontMetricsF>

#include <vector>

namespace lloydscope {

struct Tick {
    double value;
    QString label;
};

/// At most about `count` round values from `low` to `high`, no closer than `minimumStep`, labelled
/// with just the digits that tell them apart. None if the range is empty or beyond double.
std::vector<Tick> roundTicks(double low, double high, double count, double minimumStep = 0);

/// Round values between `from` and `to`, in either order, for an axis that is `pixels` long. They
/// lie at least `gap` pixels apart, and further if their labels need that to stand side by side.
std::vector<Tick> spacedTicks(double from, double to, bool isWhole, double pixels, double gap,
                              const QFontMetricsF& font);

/// 0 and at most about `count` powers of ten: 10, 100, 1k and so on.
std::vector<Tick> countTicks(double largest, double count);

double widestLabel(const std::vector<Tick>& ticks, const QFontMetricsF& font);

/// The middle of the pixel, where a thin level or upright line is sharp.
inline double snapped(double position) {
    return std::floor(position) + 0.5;
}

/// The two axes around a chart or a flat picture.
struct FlatAxes {
    struct Side {
        /// Their values are positions in the drawing.
        std::vector<Tick> ticks;
        QString name;
    };

    QRectF area;
    Side across;
    Side upright;
    /// The width left of the area that labels may take. Wider ones are turned.
    double labelRoom = 0;
    /// The width and the height to which the names are shortened.
    QSizeF nameRoom;

    void drawGrid(Drawing& drawing) const;
    /// Labels and names take three lines under the area, and `labelRoom` and two lines to its left.
    void drawLettering(Drawing& drawing) const;
};

} // namespace lloydscope
