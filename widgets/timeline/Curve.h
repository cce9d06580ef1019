#pragma once

#include "widgets/Ticks.h"
#include "widgets/drawing/Drawing.h"

#include <optional>

namespace lloydscope {

/// One value per iteration, as a chart. A copy may go to another thread, to become a file.
struct Curve {
    enum class Scale {
        Linear,
        FromZero,
        /// For whole numbers from 0 up: logarithmic in 1 + value, so that 0 has its place.
        Counts
    };

    /// Names the upright axis of a figure.
    QString title;
    Scale scale = Scale::Linear;
    /// The first belongs to iteration 1.
    std::vector<double> values = {};
    /// The iteration that is marked, or 0.
    int cursor = 0;
    /// The value at or below which a run stops.
    std::optional<double> threshold = {};
    /// Iterations that stand out.
    std::vector<int> marked = {};
    /// What the axis calls iteration 1, for a curve over something else.
    int firstNumber = 1;

    /// A run among others. One without a name is thin, and not in the key.
    struct Series {
        QString name;
        QColor colour;
        std::vector<double> values;
    };
    /// Drawn in place of `values`, later ones on top.
    std::vector<Series> series = {};

    /// A figure names its axes, which on the screen the headings do.
    struct Sheet {
        QSize size;
        QFont font;
        const theme::Colours* colours;
        bool isFigure = false;
    };

    Drawing draw(const Sheet& sheet) const;
    /// Where draw() puts a value of an iteration.
    QPointF place(const Sheet& sheet, double iteration, double value) const;
};

} // namespace lloydscope
