#pragma once

#include "widgets/Theme.h"

#include <QByteArray>
#include <QFont>
#include <QImage>
#include <QLineF>

#include <array>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

class QPainter;

namespace lloydscope {

class DepthMap;
struct ResidentCloud;

/// Text at a place on a view.
struct Caption {
    QString text;
    QPointF centre;
    double degrees = 0; ///< Clockwise.
    bool isAxisName = false;
};

/// A cluster's number or name, on a disc or a pill in its colour.
struct Badge {
    /// The widths of an outline in ink and of one in paper around that, both within the area.
    static constexpr double rim = 1.4;
    static constexpr double halo = 1.6;
    static QFont fontLike(QFont font, double scale = 1);

    int cluster;
    QString text;
    QRectF area;
    QColor fill;
    /// Whether it lies behind other points, and so is only faintly seen.
    bool isFaint = false;
};

struct DotSize {
    double diameter = 1;
    /// The widths of an outline in ink and of one in paper around that, both within the diameter.
    double rim = 0;
    double halo = 0;
};

/// A place on a view. A depth is as a DepthMap's, so 0 lies in front of all else.
struct Spot {
    QPointF at;
    float depth = 0;
};

/// Round marks. Later ones cover earlier ones.
struct Dots {
    DotSize size;
    std::vector<QPointF> centres = {};
    std::vector<QRgb> colours = {};
    /// Empty, or one for each.
    std::vector<float> depths = {};

    void add(Spot centre, QRgb colour) {
        add(centre.at, colour);
        depths.push_back(centre.depth);
    }
    void add(QPointF centre, QRgb colour) {
        centres.push_back(centre);
        colours.push_back(colour);
    }
};

struct Lines {
    double width = 1;
    QColor colour;
    std::vector<QLineF> lines = {};
    /// Empty, or those of both ends of each.
    std::vector<std::array<float, 2>> depths = {};

    /// Adds as much of a line as lies in `area`. Far-off ends would cost the rest its precision.
    void add(QPointF from, QPointF to, const QRectF& area);
    void add(Spot from, Spot to, const QRectF& area);
};

/// The points of a solid view. They hide what follows them and lies deeper.
struct Cloud {
    std::shared_ptr<const DepthMap> depths;
    /// Of the same pixels, lit. Null if the points are the dots before it, or are resident.
    QImage image = {};
    /// If set, the graphics card draws the points from its own memory. That cannot go into a file.
    std::shared_ptr<const ResidentCloud> resident = {};
};

/// Filled convex shapes of four corners.
struct Areas {
    QColor colour;
    std::vector<std::array<QPointF, 4>> corners = {};

    void add(const QRectF& area) {
        corners.push_back({area.topLeft(), area.topRight(), area.bottomRight(), area.bottomLeft()});
    }
};

/// What a drawing is made for.
struct Sheet {
    QSize size;
    QFont font;
    const theme::Colours* colours = &theme::light;
};

/// All that a view shows, in its logical pixels. A Canvas puts it on the screen through VTK, and
/// paint() into a file, so both look alike. Any thread may make or paint one.
struct Drawing : Sheet {
    explicit Drawing(const Sheet& sheet) : Sheet(sheet) {}

    /// An image covers the whole drawing.
    using Layer = std::variant<Lines, Dots, Areas, QImage, Cloud>;

    /// From back to front.
    std::vector<Layer> layers;
    std::vector<Badge> badges;
    double badgeScale = 1;
    /// Unless null, layers and badges are hidden outside of this.
    QRectF frame;
    std::vector<Caption> captions;
    /// What the picture leaves out.
    QString note;
    /// Is painted last. May be empty.
    std::function<void(QPainter&)> overlay;

    void paint(QPainter& painter) const;
    /// Only what lies over the layers.
    void paintLettering(QPainter& painter) const;
};

// Figures as files. Any thread may use these; they throw Error.

struct FigureSize {
    QSize pixels;
    /// Pixels to a logical one.
    double ratio = 1;
    /// Pixels to an inch of paper; 0 for a figure that is meant for a screen.
    int resolution = 0;

    /// With letters of about 7 points, whatever its size.
    static FigureSize printed(QSizeF millimetres, int resolution);
    /// A large figure is a magnified smaller one, so that its text and marks keep their
    /// proportions.
    static FigureSize magnified(QSize pixels);
    QSize logical() const { return (QSizeF(pixels) / ratio).toSize(); }
};

/// Fills FigureSize::logical().
using FigurePainter = std::function<void(QPainter&)>;

QImage figureImage(const FigurePainter& paint, FigureSize size);
QByteArray encodePng(const QImage& image);
/// As "png", "svg" or "pdf".
QByteArray encodeFigure(const FigurePainter& paint, FigureSize size, const QString& format);

} // namespace lloydscope
