#pragma once

#include "core/kmeans/History.h"
#include "widgets/drawing/Canvas.h"

#include <functional>
#include <optional>
#include <variant>
#include <vector>

namespace lloydscope {

/// Describes a chart in the units of its data. A copy may go to another thread, to become a file.
struct Chart {
    /// A fixed colour, or one that follows the theme.
    using Colour = std::variant<QColor, QColor theme::Colours::*>;

    enum class Scale {
        Linear,
        FromZero,
        /// For whole numbers from 0 up: logarithmic in 1 + value, so that 0 has its place.
        Counts
    };

    struct Range {
        double from;
        double to;
    };

    struct Series {
        /// In order along the x axis. A y that is not finite leaves a gap.
        std::vector<QPointF> points = {};
        Colour colour = &theme::Colours::accent;
        /// For the key; may be empty. Neighbours with one name and colour share an entry.
        QString name = {};
        bool isThin = false;
        /// Whether the point after a gap gets a dot, like the others.
        bool dotsStarts = true;
    };

    /// A dashed level line, which is left out if it lies above all series.
    struct Limit {
        double y;
        QString name;
    };

    /// Steps without a value, one apart, before a first series that begins at x = 1.
    struct LeadIn {
        int steps = 0;
        QString name = {};
        /// The most that it takes of the width beside a curve.
        double share = 1.0 / 3;
    };

    /// What a list of figures calls the chart.
    QString title = {};
    QString xName = {};
    QString yName = {};
    Scale yScale = Scale::Linear;
    bool isXWhole = true;
    /// Without a range, an axis holds all series. The x range may fall.
    std::optional<Range> xRange = {};
    std::optional<Range> yRange = {};

    /// Later ones lie on top.
    std::vector<Series> series = {};
    std::optional<Limit> limit = {};
    /// Stretches of the x axis that lie on grey.
    std::vector<Range> shaded = {};
    LeadIn leadIn = {};
    /// Points that stand out.
    std::vector<QPointF> marks = {};
    /// The x of the first series' point that the screen shows as the current one.
    std::optional<double> cursor = {};

    /// The key stands in the upper right corner, which falling curves leave free, or in a line
    /// above.
    bool hasKeyAbove = false;
    /// A figure names both axes and has the note. On the screen the panel around the chart does
    /// that.
    bool namesXOnScreen = false;
    QString note = {};

    bool isEmpty() const { return series.empty() || series.front().points.empty(); }
    Drawing drawFigure(const Sheet& sheet) const;
    /// The same with the cursor, for a film.
    Drawing drawFrame(const Sheet& sheet) const;
};

/// A chart on the screen.
class ChartView : public Canvas {
    Q_OBJECT

public:
    ChartView(const char* name, const QString& accessibleName);

    const Chart& chart() const { return m_chart; }
    void setChart(Chart chart);
    /// Where a point is drawn.
    QPointF placeOf(double x, double y = 0) const;

    // Both are about the point of the first series that is nearest to the pointer along x. The
    // steps of a lead-in count as points before it, so their indices are negative.

    /// Lets a click or a drag emit pointChosen().
    void makeChoosable() { m_isChoosable = true; }
    /// `describe` gives the plain tool tip for the point with an index.
    void setToolTips(std::function<QString(int)> describe) { m_describe = std::move(describe); }

signals:
    void pointChosen(int index);

protected:
    Drawing draw() const override;
    QString toolTipAt(QPoint position) const override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// The chart must not be empty.
    int pointAt(double x) const;

    Chart m_chart;
    bool m_isChoosable = false;
    std::function<QString(int)> m_describe;
};

/// One point for each iteration of a run, from 1 on, with the y that `value` gives its summary.
template <typename Value>
std::vector<QPointF> pointsByIteration(const History& history, const Value& value) {
    std::vector<QPointF> points;
    points.reserve(history.iterations());
    for (int iteration = 1; iteration <= history.iterations(); ++iteration)
        points.emplace_back(iteration, double(std::invoke(value, history.step(iteration))));
    return points;
}

} // namespace lloydscope
