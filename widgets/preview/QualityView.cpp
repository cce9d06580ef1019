#include "widgets/preview/QualityView.h"

#include "widgets/Texts.h"
#include "widgets/drawing/Axes.h"

#include <QMouseEvent>
#include <QRegularExpression>

namespace lloydscope {

double QualityView::Histogram::shareOf(double value) const {
    const auto scaled = [&](double plain) { return isLogarithmic ? std::log1p(plain) : plain; };
    return (scaled(std::clamp(value, low, high)) - scaled(low)) / (scaled(high) - scaled(low));
}

double QualityView::Histogram::valueAt(double share) const {
    return isLogarithmic ? std::expm1(std::lerp(std::log1p(low), std::log1p(high), share))
                         : std::lerp(low, high, share);
}

bool QualityView::Histogram::admits(float value) const {
    const auto least = float(limits[0].value);
    const auto most = float(limits[1].value);
    return (limits[0].isStrict ? value > least : value >= least) &&
           (limits[1].isStrict ? value < most : value <= most);
}

QualityView::QualityView() {
    setFixedHeight(7 * fontMetrics().height());
    setCursor(Qt::SplitHCursor);
}

void QualityView::setOverview(std::shared_ptr<const Overview> overview) {
    m_overview = std::move(overview);
    m_histograms.clear();
    m_dragged.reset();
    if (m_overview && !m_overview->quality.empty())
        m_histograms.resize(QualityMeter(m_overview->source).hasMito() ? 3 : 2);
    for (std::size_t figure = 0; figure < m_histograms.size(); ++figure) {
        // A condition of this name would mean the file's own annotation.
        if (std::ranges::count(m_overview->source.annotations, qualityNames.at(figure),
                               &AnnotationInfo::name) > 0) {
            m_histograms.resize(figure);
            break;
        }
        Histogram& histogram = m_histograms[figure];
        const auto valueOf = [figure](const RowQuality& row) { return row.at(figure); };
        const auto [least, most] = std::ranges::minmax(m_overview->quality, {}, valueOf);
        histogram.isLogarithmic = QualityFigure(figure) != QualityFigure::Mito;
        histogram.low = histogram.isLogarithmic ? valueOf(least) : 0;
        histogram.high = std::clamp<double>(valueOf(most), 1.01 * histogram.low + 1, 1e300);
        for (const RowQuality& row : m_overview->quality) {
            if (const double share = histogram.shareOf(valueOf(row)); std::isfinite(share))
                ++histogram.counts.at(std::min(bins - 1, int(share * bins)));
        }
    }
    setVisible(!m_histograms.empty());
    redraw();
}

void QualityView::setWhere(const QString& where) {
    static const QRegularExpression joint(" and ", QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression limit(R"(^(\w+) *([<>])(=?) *([0-9.e+]+)$)");
    m_isEditable = !where.contains(" or ", Qt::CaseInsensitive);
    m_otherConditions.clear();
    for (Histogram& histogram : m_histograms)
        histogram.limits = Histogram().limits;
    for (const QString& condition : where.split(joint, Qt::SkipEmptyParts)) {
        const QRegularExpressionMatch parts = limit.match(condition.trimmed());
        const std::size_t figure =
            std::ranges::find(qualityNames, parts.captured(1).toStdString()) - qualityNames.begin();
        const int side = int(parts.captured(2) == "<");
        if (m_isEditable && figure < m_histograms.size() &&
            std::isinf(m_histograms[figure].limits.at(side).value))
            m_histograms[figure].limits.at(side) = {parts.captured(4).toDouble(),
                                                    parts.captured(3).isEmpty()};
        else
            m_otherConditions << condition.trimmed();
    }
    redraw();
}

QString QualityView::countText() const {
    const auto passing = std::ranges::count_if(m_overview->quality, [&](const RowQuality& row) {
        bool passes = true;
        for (std::size_t figure = 0; figure < m_histograms.size(); ++figure)
            passes = passes && m_histograms[figure].admits(row.at(figure));
        return passes;
    });
    const std::int64_t rows = m_overview->source.rows;
    const double factor = double(rows) / double(m_overview->quality.size());
    return (factor > 1 ? tr("About %1 of %2 are within the limits")
                       : tr("%1 of %2 are within the limits"))
        .arg(lloydscope::countText(std::llround(double(passing) * factor)),
             lloydscope::countText(rows, "row"));
}

QRectF QualityView::areaOf(int figure) const {
    const double line = fontMetrics().height();
    const double each = width() / double(m_histograms.size());
    return {figure * each + 0.5 * line, 2.6 * line, each - 1.8 * line, height() - 3.9 * line};
}

QPointF QualityView::placeOf(QualityFigure figure, double value) const {
    const QRectF area = areaOf(int(figure));
    return {area.left() + area.width() * m_histograms[int(figure)].shareOf(value),
            area.center().y()};
}

void QualityView::drawHistogram(Drawing& drawing, int figure) const {
    const Histogram& histogram = m_histograms[figure];
    const QFontMetricsF font(drawing.font);
    const QRectF area = areaOf(figure);
    const auto xOf = [&](double value) { return placeOf(QualityFigure(figure), value).x(); };
    Areas kept{drawing.colours->accent};
    Areas dropped{drawing.colours->rule};
    // By the root, so that cells show beside a thousand times as many droplets.
    const double tallest = std::sqrt(std::max(1.0, double(std::ranges::max(histogram.counts))));
    for (int bin = 0; bin < bins; ++bin) {
        const double tall =
            std::ceil(area.height() * std::sqrt(histogram.counts.at(bin)) / tallest);
        (histogram.admits(float(histogram.valueAt((bin + 0.5) / bins))) ? kept : dropped)
            .add({area.left() + area.width() * bin / bins, area.bottom() - tall,
                  area.width() / bins, tall});
    }
    Lines limits{1.5, drawing.colours->ink};
    Dots handles{{9}};
    QString title = qualityTitles.at(figure);
    for (int side = 0; const Limit& limit : histogram.limits) {
        const double x = xOf(limit.value);
        if (m_isEditable) {
            limits.lines.emplace_back(x, area.top(), x, area.bottom());
            handles.add({x, area.top()}, drawing.colours->ink.rgb());
        }
        if (std::isfinite(limit.value))
            title += (side == 0 ? tr(", from %1") : tr(", up to %1")).arg(roughNumber(limit.value));
        ++side;
    }
    drawing.layers.insert(drawing.layers.end(), {dropped, kept, limits, handles});
    drawing.captions.push_back({font.elidedText(title, Qt::ElideRight, area.width()),
                                {area.center().x(), area.top() - 0.85 * font.height()},
                                0,
                                true});

    std::vector<Tick> ticks = roundTicks(histogram.low, histogram.high, 5);
    if (histogram.isLogarithmic && histogram.high > 8 * histogram.low) {
        ticks.clear();
        for (int power = 0; power < 18; ++power) {
            for (const int digit : {1, 3}) {
                if (const double value = digit * std::pow(10, power);
                    value >= histogram.low && value <= histogram.high)
                    ticks.push_back({value, lloydscope::countText(std::int64_t(value))});
            }
        }
    }
    for (double free = area.left() - font.height() / 2; const auto& [value, label] : ticks) {
        const double half = font.horizontalAdvance(label) / 2;
        if (xOf(value) - half < free || xOf(value) + half > area.right() + font.height())
            continue;
        drawing.captions.push_back({label, {xOf(value), area.bottom() + 0.7 * font.height()}});
        free = xOf(value) + half + font.height() / 2;
    }
}

Drawing QualityView::draw() const {
    Drawing drawing(sheet());
    for (int figure = 0; figure < std::ssize(m_histograms); ++figure)
        drawHistogram(drawing, figure);
    if (!m_histograms.empty()) {
        const QFontMetricsF font(drawing.font);
        const QString text = countText();
        drawing.captions.push_back({text, {font.horizontalAdvance(text) / 2, font.height() / 2}});
    }
    return drawing;
}

QString QualityView::toolTipAt(QPoint /*position*/) const {
    return m_isEditable ? tr("Drag a limit to leave rows out, and to the end to drop it.")
                        : tr("Limits cannot be dragged while the condition has an 'or'.");
}

void QualityView::mousePressEvent(QMouseEvent* event) {
    double nearest = HUGE_VAL;
    for (int figure = 0; m_isEditable && figure < std::ssize(m_histograms); ++figure) {
        for (const int side : {0, 1}) {
            const double x =
                placeOf(QualityFigure(figure), m_histograms[figure].limits.at(side).value).x();
            if (const double distance = std::abs(x - event->position().x());
                distance < std::min(nearest, 1.0 * fontMetrics().height())) {
                nearest = distance;
                m_dragged = {figure, side};
            }
        }
    }
}

void QualityView::mouseMoveEvent(QMouseEvent* event) {
    if (!m_dragged)
        return;
    const auto [dragged, side] = *m_dragged;
    Histogram& histogram = m_histograms[dragged];
    const QRectF area = areaOf(dragged);
    const double share = (event->position().x() - area.left()) / area.width();
    const double value =
        QString::number(histogram.valueAt(std::clamp(share, 0.0, 1.0)), 'g', 2).toDouble();
    histogram.limits.at(side) = {
        side == 0 ? (share <= 0 ? -HUGE_VAL : std::min(value, histogram.limits[1].value))
                  : (share >= 1 ? HUGE_VAL : std::max(value, histogram.limits[0].value))};
    QStringList conditions;
    for (std::size_t figure = 0; figure < m_histograms.size(); ++figure) {
        for (const char* sign = ">"; const Limit& limit : m_histograms[figure].limits) {
            if (std::isfinite(limit.value))
                conditions << QString(qualityNames.at(figure)) + sign +
                                  (limit.isStrict ? "" : "=") +
                                  QString::number(limit.value, 'g', 15);
            sign = "<";
        }
    }
    redraw();
    emit whereEdited((conditions + m_otherConditions).join(" and "));
}

void QualityView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    m_dragged.reset();
}

} // namespace lloydscope
