#include "widgets/timeline/CurveChart.h"

#include "widgets/Lettering.h"
#include "widgets/Theme.h"
#include "widgets/Ticks.h"
#include "widgets/VtkSurface.h"

#include <QMouseEvent>

#include <vtkAxis.h>
#include <vtkChartXY.h>
#include <vtkContextActor.h>
#include <vtkContextScene.h>
#include <vtkDoubleArray.h>
#include <vtkPen.h>
#include <vtkPlotPoints.h>
#include <vtkRenderer.h>
#include <vtkTable.h>

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// The air below the lowest value and above the highest, where those are 1 apart.
constexpr double air = 0.09;

/// A plot and its points.
class Series {
public:
    void addTo(vtkChartXY* chart, int type, const QColor& colour) {
        m_x->SetName("iteration");
        m_y->SetName("height");
        m_table->AddColumn(m_x);
        m_table->AddColumn(m_y);
        m_plot = vtkPlotPoints::SafeDownCast(chart->AddPlot(type));
        m_plot->SetInputData(m_table, 0, 1);
        m_plot->SetColor(colour.red(), colour.green(), colour.blue(), 255);
    }

    void set(const std::vector<QPointF>& points) {
        m_table->SetNumberOfRows(std::ssize(points));
        for (vtkIdType index = 0; index < size(); ++index) {
            m_x->SetValue(index, points[index].x());
            m_y->SetValue(index, points[index].y());
        }
        m_x->Modified();
        m_y->Modified();
        m_table->Modified();
        // VTK complains of a line with one point.
        m_plot->SetVisible(size() >= (m_plot->IsA("vtkPlotLine") ? 2 : 1));
    }

    vtkIdType size() const { return m_x->GetNumberOfTuples(); }
    QPointF at(vtkIdType index) const { return {m_x->GetValue(index), m_y->GetValue(index)}; }
    vtkPlotPoints* plot() const { return m_plot; }

private:
    vtkNew<vtkTable> m_table;
    vtkNew<vtkDoubleArray> m_x;
    vtkNew<vtkDoubleArray> m_y;
    vtkPlotPoints* m_plot = nullptr;
};

/// 0 at the start of the axis and 1 at its end.
double along(vtkAxis* axis, double value) {
    return (value - axis->GetMinimum()) / (axis->GetMaximum() - axis->GetMinimum());
}

void setTicks(vtkAxis* axis, const std::vector<Tick>& ticks) {
    vtkNew<vtkDoubleArray> positions;
    for (const Tick& tick : ticks)
        positions->InsertNextValue(tick.value);
    axis->SetCustomTickPositions(positions);
}

/// 0 and powers of ten: 10, 100, 1k and so on.
std::vector<Tick> countTicks(double largest, double count) {
    std::vector<Tick> ticks{{0, "0"}};
    const int stride = std::max(1, int(std::ceil(std::log10(1 + largest) / std::max(count, 1.0))));
    for (int power = stride; power < 15 && std::pow(10.0, power) <= largest; power += stride) {
        constexpr std::array suffixes{"", "k", "M", "G", "T"};
        ticks.push_back(
            {std::pow(10.0, power), "1" + QString(power % 3, '0') + suffixes.at(power / 3)});
    }
    return ticks;
}

} // namespace

/// VTK plots heights from 0 to 1. Its own logarithmic axis gives up at a zero, and its float32
/// coordinates would not hold every inertia.
struct CurveChart::Parts {
    Scale scale = Scale::Linear;
    VtkSurface* surface = nullptr;
    Lettering* lettering = nullptr;
    vtkNew<vtkChartXY> chart;
    Series curve;
    Series cursor;
    Series cursorDot;
    double low = 0;
    double high = 1;

    double heightOf(double value) const {
        return scale == Scale::Counts ? std::log1p(value) / std::log1p(high)
                                      : (value - low) / (high - low);
    }
    double valueAt(double height) const {
        return scale == Scale::Counts ? std::round(std::expm1(height * std::log1p(high)))
                                      : low + height * (high - low);
    }
};

CurveChart::CurveChart(Scale scale) : m_parts(std::make_unique<Parts>()) {
    setMinimumSize(200, 80);
    setFocusPolicy(Qt::ClickFocus);
    Parts& parts = *m_parts;
    parts.scale = scale;
    parts.surface = new VtkSurface(this, 4);
    parts.lettering = new Lettering(this);

    vtkNew<vtkRenderer> renderer;
    vtkNew<vtkContextActor> actor;
    actor->GetScene()->AddItem(parts.chart);
    actor->GetScene()->SetRenderer(renderer);
    renderer->AddActor(actor);
    renderer->SetBackground(theme::paper.redF(), theme::paper.greenF(), theme::paper.blueF());
    renderer->SetBackgroundAlpha(1);
    parts.surface->renderWindow()->AddRenderer(renderer);

    parts.cursor.addTo(parts.chart, vtkChart::LINE, theme::ink);
    parts.curve.addTo(parts.chart, vtkChart::LINE, theme::accent);
    parts.cursorDot.addTo(parts.chart, vtkChart::POINTS, theme::ink);
    parts.cursorDot.plot()->SetMarkerStyle(vtkPlotPoints::CIRCLE);
    parts.chart->SetAutoAxes(false);
    parts.chart->SetAutoSize(false);
    parts.chart->SetLayoutStrategy(vtkChart::AXES_TO_RECT);
    for (const int side : {vtkAxis::TOP, vtkAxis::RIGHT})
        parts.chart->GetAxis(side)->SetVisible(false);
    for (const int side : {vtkAxis::LEFT, vtkAxis::BOTTOM}) {
        vtkAxis* axis = parts.chart->GetAxis(side);
        axis->SetBehavior(vtkAxis::FIXED);
        axis->SetTitle("");
        axis->SetGridVisible(side == vtkAxis::LEFT);
        axis->GetPen()->SetColor(theme::rule.red(), theme::rule.green(), theme::rule.blue());
        axis->GetGridPen()->SetColor(theme::grid.red(), theme::grid.green(), theme::grid.blue());
        axis->SetLabelsVisible(false);
    }
    setCurve({}, 0);
}

CurveChart::~CurveChart() = default;

void CurveChart::setCurve(const std::vector<double>& values, int iteration) {
    Parts& parts = *m_parts;
    if (!values.empty()) {
        parts.low = parts.scale == Scale::Counts ? 0 : std::ranges::min(values);
        parts.high = std::ranges::max(values);
        if (parts.high == parts.low)
            parts.high = parts.low > 0 ? 2 * parts.low : 1;
    }
    std::vector<QPointF> points;
    points.reserve(values.size());
    for (const double value : values)
        points.emplace_back(points.size() + 1, parts.heightOf(value));
    parts.curve.set(points);

    const bool hasCursor = iteration >= 1 && iteration <= std::ssize(points);
    using Points = std::vector<QPointF>;
    parts.cursor.set(hasCursor ? Points{QPointF(iteration, -air), QPointF(iteration, 1 + air)}
                               : Points());
    parts.cursorDot.set(hasCursor ? Points{points[iteration - 1]} : Points());
    layOutAxes();
}

std::vector<double> CurveChart::plottedValues() const {
    std::vector<double> values(m_parts->curve.size());
    for (vtkIdType index = 0; index < std::ssize(values); ++index)
        values[index] = m_parts->valueAt(m_parts->curve.at(index).y());
    return values;
}

int CurveChart::cursorIteration() const {
    return m_parts->cursor.size() > 0 ? int(m_parts->cursor.at(0).x()) : 0;
}

double CurveChart::positionOf(int iteration) const {
    vtkAxis* axis = m_parts->chart->GetAxis(vtkAxis::BOTTOM);
    return std::lerp(double(axis->GetPoint1()[0]), double(axis->GetPoint2()[0]),
                     along(axis, iteration)) /
           devicePixelRatio();
}

void CurveChart::resizeEvent(QResizeEvent*) {
    m_parts->surface->setGeometry(rect());
    layOutAxes();
}

void CurveChart::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void CurveChart::mouseMoveEvent(QMouseEvent* event) {
    const double iterations = double(m_parts->curve.size());
    const double spacing = positionOf(2) - positionOf(1);
    if (!event->buttons().testFlag(Qt::LeftButton) || iterations == 0 || !(spacing > 0))
        return;
    const double iteration = 1 + (event->position().x() - positionOf(1)) / spacing;
    emit iterationChosen(int(std::lround(std::clamp(iteration, 1.0, iterations))));
}

QRectF CurveChart::letterAxes(const std::vector<Tick>& steps, const std::vector<Tick>& levels) {
    const QFontMetrics metrics = fontMetrics();
    constexpr int gap = 8;
    // Never narrower than "100k", so that the curve does not jump about as it grows.
    int widest = metrics.horizontalAdvance("100k");
    for (const Tick& level : levels)
        widest = std::max(widest, metrics.horizontalAdvance(level.label));
    const QRectF area = rect().marginsRemoved({widest + gap, gap, gap, metrics.height() + gap});

    Lettering::Content content;
    vtkAxis* across = m_parts->chart->GetAxis(vtkAxis::BOTTOM);
    for (const Tick& step : steps) {
        const double x = std::min(std::lerp(area.left(), area.right(), along(across, step.value)),
                                  width() - metrics.horizontalAdvance(step.label) / 2.0);
        content.captions.push_back({step.label, {x, area.bottom() + 5 + metrics.height() / 2.0}});
    }
    vtkAxis* upward = m_parts->chart->GetAxis(vtkAxis::LEFT);
    for (const Tick& level : levels) {
        content.captions.push_back(
            {level.label,
             {area.left() - gap - metrics.horizontalAdvance(level.label) / 2.0,
              std::lerp(area.bottom(), area.top(), along(upward, level.value))}});
    }
    m_parts->lettering->setContent(std::move(content));
    return area;
}

void CurveChart::layOutAxes() {
    Parts& parts = *m_parts;
    const double iterations = double(parts.curve.size());
    const double last = std::max(iterations, 2.0);
    const double margin = 8 * (last - 1) / std::max(width(), 1);
    vtkAxis* across = parts.chart->GetAxis(vtkAxis::BOTTOM);
    across->SetUnscaledRange(1 - margin, last + margin);
    const std::vector<Tick> steps = roundTicks(1, iterations, width() / 55.0, 1);
    setTicks(across, steps);

    std::vector<Tick> levels;
    if (iterations > 0) {
        const double count = (height() - 30.0) / (fontMetrics().height() + 3);
        const double slack = air * (parts.high - parts.low);
        levels = parts.scale == Scale::Counts
                     ? countTicks(parts.high, count)
                     : roundTicks(parts.low - slack, parts.high + slack, count);
    }
    for (Tick& level : levels)
        level.value = parts.heightOf(level.value);
    vtkAxis* upward = parts.chart->GetAxis(vtkAxis::LEFT);
    upward->SetUnscaledRange(-air, 1 + air);
    setTicks(upward, levels);

    const auto pixelRatio = float(devicePixelRatio());
    const QRectF area = letterAxes(steps, levels);
    parts.chart->SetSize({float(area.left()) * pixelRatio,
                          float(height() - area.bottom()) * pixelRatio,
                          float(area.width()) * pixelRatio, float(area.height()) * pixelRatio});
    parts.curve.plot()->SetWidth(2 * pixelRatio);
    parts.curve.plot()->SetMarkerStyle(iterations * 14 < width() ? vtkPlotPoints::CIRCLE
                                                                 : vtkPlotPoints::NONE);
    parts.curve.plot()->SetMarkerSize(7 * pixelRatio);
    parts.cursor.plot()->SetWidth(pixelRatio);
    parts.cursorDot.plot()->SetMarkerSize(11 * pixelRatio);
    setCursor(iterations > 1 ? Qt::SizeHorCursor : Qt::ArrowCursor);
    parts.surface->redraw();
}

} // namespace lloydscope
