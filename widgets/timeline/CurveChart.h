#pragma once

#include "widgets/drawing/Canvas.h"
#include "widgets/timeline/Curve.h"

namespace lloydscope {

/// A curve on the screen, with a cursor that can be clicked or dragged.
class CurveChart : public Canvas {
    Q_OBJECT

public:
    CurveChart(const char* name, const QString& title, Curve::Scale scale);

    const Curve& curve() const { return m_curve; }
    /// `values[0]` belongs to iteration 1. The cursor stands at `iteration`, or nowhere for 0.
    void setValues(std::vector<double> values, int iteration);
    void setSeries(std::vector<Curve::Series> series);
    void setThreshold(std::optional<double> threshold);
    /// Until the next values.
    void setMarked(std::vector<int> iterations);
    void setFirstNumber(int number) { m_curve.firstNumber = number; }

    /// Where a value of an iteration is drawn.
    QPointF placeOf(int iteration, double value = 0) const;

signals:
    void iterationChosen(int iteration);

protected:
    Drawing draw() const override { return m_curve.draw(sheet()); }
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    Curve::Sheet sheet() const { return {size(), font(), &theme::now()}; }

    Curve m_curve;
};

} // namespace lloydscope
