#include "widgets/PlainText.h"

#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>

namespace lloydscope {

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    label->setText(text);
    return label;
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plainCaption(QString text) {
    return text.replace('&', "&&");
}

QString breakable(const QString& text) {
    static const QRegularExpression breakPoint(R"((/|[^\s/]{20}(?=[^\s/]{4})))");
    return QString(text).replace(breakPoint, "\\1\u200b");
}

ElidedLabel::ElidedLabel(const char* role, Qt::TextElideMode mode) : m_mode(mode) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty() || text().isEmpty())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    const QRect room = contentsRect();
    QPainter(this).drawText(room, int(alignment()) | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), m_mode, room.width()));
}

} // namespace lloydscope
