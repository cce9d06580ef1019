#pragma once

#include "core/raster/Colouring.h"
#include "widgets/Theme.h"

#include <QFontMetrics>

class QPainter;

namespace lloydscope {

class Composite;
struct Picture;

/// What a picture's colours mean: its categories in natural order, a colour bar, or an image's
/// bands. A list takes more columns, smaller letters and more lines for a name before it leaves out
/// any.
class Legend {
public:
    /// Takes as little of the `room` as it can, and none with nothing to explain.
    Legend(const Picture& picture, QSize room);

    void moveTo(QPoint topLeft) { m_area.moveTo(topLeft); }
    const QRect& area() const { return m_area; }

    /// From top to bottom, and column after column.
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
        /// Of its swatch and its text.
        QRectF area;
    };

    int lineHeight() const { return QFontMetrics(m_font).height() + 2; }
    int indent() const { return lineHeight() + 2; }
    /// What a column takes beside its text.
    int padding() const { return indent() + lineHeight() / 2; }
    void layOutBands(const Composite& composite, const std::optional<QString>& title, QSize room);
    void layOutScale(const Colouring::Scale& scale, const std::optional<Entry>& missing,
                     QSize room);
    void layOutList(std::vector<Entry> entries, std::int64_t others,
                    const std::optional<Entry>& missing, QSize room, double leastFontShare);
    /// Each on one line, in their order.
    void layOutColumn(const std::vector<Entry>& entries, QSize room);
    /// Returns whether they fit. Unless it `wraps`, no text may need a second line.
    bool tryList(const std::vector<Entry>& entries, QSize room, bool wraps);
    /// Gives it the width that the title and a body so wide ask for, and returns the title's end.
    int fitHeading(int body, QSize room);

    RowPaint m_paint;
    QFont m_font;
    QRect m_area;
    QString m_title;
    int m_titleHeight = 0;
    /// The lines under it, which say what the values have been through.
    QStringList m_steps;
    /// Null for a list.
    QRectF m_bar;
    std::vector<Line> m_lines;
};

} // namespace lloydscope
