#pragma once

#include "widgets/picture/RowPaint.h"

#include <QWidget>

namespace lloydscope {

/// What a picture's colours mean: a list of as many categories as fit, or a colour bar. It lies
/// on the picture, so that a saved one has it too.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(QWidget* parent);

    /// Explains the paint's colouring or else, if `withClusters`, its clusters.
    void describe(const RowPaint& paint, bool withClusters);
    /// 0 with nothing to explain.
    int widthWanted() const { return m_widthWanted; }

    /// From top to bottom, at the present size.
    QStringList texts() const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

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

    int lineHeight() const { return fontMetrics().height() + 2; }
    int indent() const { return lineHeight() + 2; }
    QRectF bar() const;
    std::vector<Line> scaleLines(const Colouring::Scale& scale, const QRectF& bar) const;
    std::vector<Line> lines() const;

    QString m_title;
    std::vector<Entry> m_entries;
    /// Those entries, and all that there is no room or no colour for.
    std::int64_t m_categories = 0;
    std::optional<Colouring::Scale> m_scale;
    std::optional<Entry> m_missing;
    int m_widthWanted = 0;
};

} // namespace lloydscope
