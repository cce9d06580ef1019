#include "widgets/SplitView.h"

#include <cmath>
#include <numeric>

namespace lloydscope {

void SplitView::setPoints(const std::vector<SweepPoint>& points) {
    m_points = points;
    std::erase_if(m_points, [](const SweepPoint& point) { return point.flows.empty(); });
    redraw();
}

Drawing SplitView::draw() const {
    Drawing drawing(sheet());
    const double line = fontMetrics().height();
    const double step = (width() - 2 * line) / std::max(1.0, double(m_points.size()));
    const double room = height() - 2.2 * line;
    const int labelled = int(std::ceil(1.8 * line / step));
    std::vector<Drawing::Layer> dots;
    std::vector<QPointF> before(1);
    for (int column = 0; const SweepPoint& point : m_points) {
        // Each cluster stands by the mean place of the rows that it has got.
        std::vector<double> sizes(point.k);
        std::vector<double> pulls(point.k);
        for (const auto& [pair, share] : point.flows) {
            sizes[pair.second] += share;
            pulls[pair.second] += share * before[pair.first].y();
        }
        std::vector<int> order(point.k);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](int cluster) {
            return pulls[cluster] / std::max(1e-9, sizes[cluster]);
        });
        const double x = line + (column + 0.5) * step;
        std::vector<QPointF> places(point.k);
        for (int rank = 0; const int cluster : order) {
            places[cluster] = {x, 0.6 * line + room * (rank++ + 0.5) / point.k};
            Dots dot{{3 + std::min(step, 1.2 * line) * std::sqrt(sizes[cluster])}};
            dot.add(places[cluster], drawing.colours->accent.rgb());
            dots.emplace_back(std::move(dot));
        }
        for (const auto& [pair, share] : point.flows) {
            if (column > 0 && share >= 0.1 * sizes[pair.second]) {
                drawing.layers.emplace_back(Lines{
                    0.8 + 5 * std::sqrt(share),
                    2 * share > sizes[pair.second] ? drawing.colours->edge : drawing.colours->rule,
                    {{before[pair.first], places[pair.second]}}});
            }
        }
        if (column++ % labelled == 0)
            drawing.captions.push_back({QString::number(point.k), {x, height() - 0.7 * line}});
        before = std::move(places);
    }
    drawing.layers.insert(drawing.layers.end(), dots.begin(), dots.end());
    return drawing;
}

QString SplitView::toolTipAt(QPoint /*position*/) const {
    return tr("A dot is a cluster, and a line the rows that two share. Where lines cross, K is "
              "likely too large.");
}

} // namespace lloydscope
