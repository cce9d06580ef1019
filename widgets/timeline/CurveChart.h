#pragma once

#include "widgets/Ticks.h"

#include <QWidget>

#include <memory>

namespace lloydscope {

/// One value per iteration as a VTK chart, with a cursor that can be clicked or dragged.
class CurveChart : public QWidget {
    Q_OBJECT

public:
    enum class Scale {
        Linear,
        /// For whole numbers from 0 up: logarithmic in 1 + value, so that 0 has its place.
        Counts
    };

    explicit CurveChart(Scale scale);
    ~CurveChart() override;

    /// `values[0]` belongs to iteration 1. The cursor stands at `iteration`, or nowhere for 0.
    void setCurve(const std::vector<double>& values, int iteration);

    /// The values, read back from what VTK plots.
    std::vector<double> plottedValues() const;
    /// The iteration where VTK plots the cursor, or 0.
    int cursorIteration() const;
    /// Where an iteration was last drawn, in this widget's pixels.
    double positionOf(int iteration) const;

signals:
    void iterationChosen(int iteration);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// Returns the room that the labels leave for the curve.
    QRectF letterAxes(const std::vector<Tick>& steps, const std::vector<Tick>& levels);
    void layOutAxes();

    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace lloydscope
