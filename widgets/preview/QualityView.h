#pragma once

#include "core/matrix/Overview.h"
#include "widgets/drawing/Canvas.h"

#include <cmath>

namespace lloydscope {

/// A histogram of each of the cells' quality figures, with limits to drag. The limits are those of
/// a recipe's `where`, whose other conditions stay as they are.
class QualityView : public Canvas {
    Q_OBJECT

public:
    QualityView();

    /// May be null. The view hides unless it has quality figures.
    void setOverview(std::shared_ptr<const Overview> overview);
    void setWhere(const QString& where);
    /// "2,010 of 2,170 rows are within the limits".
    QString countText() const;
    /// Where a value lies in its histogram.
    QPointF placeOf(QualityFigure figure, double value) const;

signals:
    void whereEdited(const QString& where);

protected:
    Drawing draw() const override;
    QString toolTipAt(QPoint position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    static constexpr int bins = 60;

    struct Limit {
        double value;
        bool isStrict = false;
    };

    struct Histogram {
        bool isLogarithmic = false;
        double low = 0;
        double high = 1;
        std::array<std::int64_t, bins> counts{};
        /// The lower and the upper.
        std::array<Limit, 2> limits{{{-HUGE_VAL}, {HUGE_VAL}}};

        /// From 0 at `low` to 1 at `high`.
        double shareOf(double value) const;
        double valueAt(double share) const;
        bool admits(float value) const;
    };

    QRectF areaOf(int figure) const;
    void drawHistogram(Drawing& drawing, int figure) const;

    std::shared_ptr<const Overview> m_overview;
    /// By QualityFigure.
    std::vector<Histogram> m_histograms;
    QStringList m_otherConditions;
    /// Not with an `or`, which no limits can stand for.
    bool m_isEditable = true;
    /// The figure and the side that are being dragged.
    std::optional<std::pair<int, int>> m_dragged;
};

} // namespace lloydscope
