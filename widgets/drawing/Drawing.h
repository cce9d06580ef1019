#pragma once

#include "widgets/Theme.h"

#include <QFont>
#include <QImage>
#include <QLineF>

#include <functional>
#include <variant>
#include <vector>

class QPainter;

namespace lloydscope {

/// Text at a place on a view.
struct Caption {
    QString text;
    QPointF centre;
    double degrees = 0; ///< Clockwise.
    bool isAxisName = false;
};

/// A centroid's number.
struct Badge {
    int cluster;
    QPointF centre;
    QColor ink;
};

struct DotSize {
    double diameter = 1;
    /// The widths of an outline in ink and of one in paper around that, both within the diameter.
    double rim = 0;
    double halo = 0;
};

/// Round marks. Later ones cover earlier ones.
struct Dots {
    DotSize size;
    std::vector<QPointF> centres = {};
    std::vector<QRgb> colours = {};

    void add(QPointF centre, QRgb colour) {
        centres.push_back(centre);
        colours.push_back(colour);
    }
};

struct Lines {
    double width = 1;
    QColor colour;
    std::vector<QLineF> lines = {};

    /// Adds as much of a line as lies in `area`. Far-off ends would cost the rest its precision.
    void add(QPointF from, QPointF to, const QRectF& area);
};

/// All that a view shows, in its logical pixels. A Canvas puts it on the screen through VTK, and
/// paint() into a file, so both look alike. Any thread may make or paint one.
struct Drawing {
    /// An image covers the whole drawing.
    using Layer = std::variant<Lines, Dots, QImage>;

    QSize size;
    QFont font;
    const theme::Colours* colours = &theme::light;
    /// From back to front.
    std::vector<Layer> layers;
    std::vector<Badge> badges;
    /// Unless null, all of those are hidden outside of this.
    QRectF frame;
    std::vector<Caption> captions;
    /// What the picture leaves out.
    QString note;
    /// Comes last. May be empty.
    std::function<void(QPainter&)> overlay;

    void paint(QPainter& painter) const;
    /// Only what lies over the layers.
    void paintLettering(QPainter& painter) const;
};

} // namespace lloydscope
