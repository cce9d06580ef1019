#pragma once

#include "core/matrix/ClusterNames.h"
#include "core/raster/Colouring.h"
#include "widgets/Theme.h"

#include <QFontMetrics>

class QPainter;

namespace lloydscope {

/// What a picture's colours mean: a list of as many categories as fit, or a colour bar.
class Legend {
public:
    /// Explains the paint's colouring or else `k` clusters, which may be none.
    Legend(const RowPaint& paint, int k, const ClusterNames& names, const QFont& font);

    /// 0 with nothing to explain.
    int widthWanted() const { return m_widthWanted; }
    void setArea(const QRect& area) { m_area = area; }
    const QRect& area() const { return m_area; }

    /// From top to bottom.
    QStringList texts() const;
    QString toolTipAt(QPoint position) const;
    void paint(QPainter& painter, const theme::Colours& colours) const;

private:
    struct Entry {
        QString text;
        std::optional<QRgb> swatch = {};
        std::int64_t rows = 0; ///< 0 where unknown.
    };
    struct Line {
        Entry entry;
        double middle;
    };

    int lineHeight() const { return QFontMetrics(m_font).height() + 2; }
    int indent() const { return lineHeight() + 2; }
    QRectF bar() const;
    std::vector<Line> scaleLines(const Colouring::Scale& scale, const QRectF& bar) const;
    std::vector<Line> lines() const;

    RowPaint m_paint;
    QFont m_font;
    QRect m_area;
    QString m_title;
    /// The lines under it, which say what the values have been through.
    QStringList m_steps;
    std::vector<Entry> m_entries;
    /// Those entries, and all that there is no room or no colour for.
    std::int64_t m_categories = 0;
    std::optional<Colouring::Scale> m_scale;
    std::optional<Entry> m_missing;
    int m_widthWanted = 0;
};

} // namespace lloydscope
