#include "widgets/PlainText.h"

#include <QHelpEvent>
#include <QPainter>
#include <QPushButton>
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

QLabel* paragraph(const QString& text, const char* role) {
    QLabel* label = plainLabel(text, role);
    label->setWordWrap(true);
    return label;
}

QPushButton* linkButton(const char* name, const QString& text) {
    auto* link = new QPushButton(plainCaption(text));
    link->setObjectName(name);
    link->setProperty("role", "link");
    link->setCursor(Qt::PointingHandCursor);
    return link;
}

QString clipped(const QString& text) {
    constexpr int mostLetters = 1500;
    return text.size() > mostLetters ? text.left(mostLetters) + "…" : text;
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
    if (m_mode == Qt::ElideNone && fontMetrics().horizontalAdvance(text()) > room.width())
        return;
    QPainter(this).drawText(room, int(alignment()) | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), m_mode, room.width()));
}

} // namespace lloydscope
