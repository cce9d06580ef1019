#include "widgets/timeline/CurveChart.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

namespace lloydscope {

CurveChart::CurveChart(const char* name, const QString& title, Curve::Scale scale)
    : m_curve{title, scale} {
    setObjectName(name);
    setAccessibleName(title);
    setMinimumSize(200, 70);
    setFocusPolicy(Qt::ClickFocus);
}

void CurveChart::setValues(std::vector<double> values, int iteration) {
    m_curve.values = std::move(values);
    m_curve.cursor = iteration;
    m_curve.marked.clear();
    setCursor(m_curve.values.size() > 1 ? Qt::SizeHorCursor : Qt::ArrowCursor);
    redraw();
}

void CurveChart::setSeries(std::vector<Curve::Series> series) {
    m_curve.series = std::move(series);
    redraw();
}

void CurveChart::setThreshold(std::optional<double> threshold) {
    m_curve.threshold = threshold;
    redraw();
}

void CurveChart::setMarked(std::vector<int> iterations) {
    m_curve.marked = std::move(iterations);
    redraw();
}

QPointF CurveChart::placeOf(int iteration, double value) const {
    return m_curve.place(sheet(), iteration, value);
}

void CurveChart::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void CurveChart::mouseMoveEvent(QMouseEvent* event) {
    const auto iterations = double(m_curve.values.size());
    const double spacing = placeOf(2).x() - placeOf(1).x();
    if (!event->buttons().testFlag(Qt::LeftButton) || iterations == 0 || !(spacing > 0))
        return;
    const double iteration = 1 + (event->position().x() - placeOf(1).x()) / spacing;
    emit iterationChosen(int(std::lround(std::clamp(iteration, 1.0, iterations))));
}

} // namespace lloydscope
