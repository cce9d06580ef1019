#pragma once

#include <QWidget>

namespace lloydscope {

/// Text at a place on a view.
struct Caption {
    QString text;
    QPointF centre;
    double degrees = 0; ///< Clockwise.
    bool isAxisName = false;
};

/// A transparent sheet over what VTK draws, for everything that is text, so that it has the
/// window's font and any script that the font has.
class Lettering : public QWidget {
public:
    /// A centroid's number.
    struct Badge {
        int cluster;
        QPointF centre;
        QColor ink;
    };

    struct Content {
        /// Unless null, the scene is hidden outside of this.
        QRectF frame;
        std::vector<Caption> captions;
        std::vector<Badge> badges;
        /// What the picture leaves out.
        QString note;
    };

    explicit Lettering(QWidget* parent);

    const Content& content() const { return m_content; }
    /// Covers the parent.
    void setContent(Content content);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintNote(QPainter& painter) const;

    Content m_content;
};

} // namespace lloydscope
