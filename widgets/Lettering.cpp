#include "widgets/Lettering.h"

#include "widgets/Theme.h"

#include <QPainter>

namespace lloydscope {
namespace {

void drawCentred(QPainter& painter, const QString& text, QPointF centre, double degrees = 0) {
    painter.save();
    painter.translate(centre);
    painter.rotate(degrees);
    painter.drawText(QRectF(), Qt::AlignCenter | Qt::TextDontClip | Qt::TextSingleLine, text);
    painter.restore();
}

} // namespace

Lettering::Lettering(QWidget* parent) : QWidget(parent) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
}

void Lettering::setContent(Content content) {
    m_content = std::move(content);
    setGeometry(parentWidget()->rect());
    update();
}

void Lettering::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    QFont badgeFont = font();
    badgeFont.setBold(true);
    badgeFont.setPixelSize(11);
    painter.setFont(badgeFont);
    for (const Badge& badge : m_content.badges) {
        painter.setPen(badge.ink);
        drawCentred(painter, QString::number(badge.cluster), badge.centre);
    }

    if (const QRect frame = m_content.frame.toRect(); !frame.isNull()) {
        for (const QRect& margin : QRegion(rect()).subtracted(frame))
            painter.fillRect(margin, theme::paper);
        painter.setPen(theme::rule);
        painter.drawRect(frame.adjusted(0, 0, -1, -1));
    }

    painter.setFont(font());
    for (const Caption& caption : m_content.captions) {
        painter.setPen(caption.isAxisName ? theme::ink : theme::faintInk);
        drawCentred(painter, caption.text, caption.centre, caption.degrees);
    }
    paintNote(painter);
}

void Lettering::paintNote(QPainter& painter) const {
    if (m_content.note.isEmpty())
        return;
    const int line = fontMetrics().height();
    const QRect room(line, 0, width() - 2 * line, line);
    const QString note = fontMetrics().elidedText(m_content.note, Qt::ElideRight, room.width());
    painter.fillRect(painter.boundingRect(room, Qt::AlignRight, note), theme::paper);
    painter.setPen(theme::faintInk);
    painter.drawText(room, Qt::AlignRight, note);
}

} // namespace lloydscope
