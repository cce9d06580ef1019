#include "widgets/Controls.h"

#include "widgets/Texts.h"

#include <QHelpEvent>
#include <QPainter>
#include <QSplitter>
#include <QStackedWidget>
#include <QStyle>
#include <QToolTip>

namespace lloydscope {
namespace {

template <typename Layout>
Layout* boxLayout(std::initializer_list<LayoutItem> items, int spacing, QMargins margins) {
    auto* box = new Layout;
    box->setSpacing(spacing);
    box->setContentsMargins(margins);
    for (const LayoutItem& item : items) {
        if (item.widget)
            box->addWidget(item.widget);
        else if (item.layout)
            box->addLayout(item.layout);
        else
            box->addSpacerItem(item.spacer);
        box->setStretch(box->count() - 1, item.stretch);
    }
    return box;
}

} // namespace

void setRole(QWidget* widget, const char* role) {
    widget->setProperty("role", role);
    widget->style()->polish(widget);
}

void fillWithPaper(QWidget* panel) {
    panel->setBackgroundRole(QPalette::Base);
    panel->setAutoFillBackground(true);
}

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

QPushButton* pushButton(QAnyStringView name, const QString& text, const char* role) {
    QPushButton* button = named(new QPushButton(text), name);
    button->setProperty("role", role);
    return button;
}

QPushButton* linkButton(QAnyStringView name, const QString& text, const QString& toolTip) {
    QPushButton* link = pushButton(name, plainCaption(text), "link");
    link->setToolTip(toolTip);
    link->setCursor(Qt::PointingHandCursor);
    return link;
}

QPushButton* triggering(QAction* action, QPushButton* button) {
    button->setFocusPolicy(Qt::TabFocus);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QPushButton::setEnabled);
    return button;
}

QAction* makeAction(QObject* parent, const char* name, const QString& text, const QKeySequence& key,
                    const QString& help) {
    auto* action = new QAction(text, parent);
    action->setObjectName(name);
    action->setShortcut(key);
    if (!help.isEmpty())
        action->setToolTip(help + " (" + key.toString(QKeySequence::NativeText) + ")");
    return action;
}

QToolButton* toolButton(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QSpacerItem* hGap(int pixels) {
    return new QSpacerItem(pixels, 0, QSizePolicy::Fixed, QSizePolicy::Minimum);
}

QSpacerItem* vGap(int pixels) {
    return new QSpacerItem(0, pixels, QSizePolicy::Minimum, QSizePolicy::Fixed);
}

QHBoxLayout* hBox(std::initializer_list<LayoutItem> items, int spacing, QMargins margins) {
    return boxLayout<QHBoxLayout>(items, spacing, margins);
}

QVBoxLayout* vBox(std::initializer_list<LayoutItem> items, int spacing, QMargins margins) {
    return boxLayout<QVBoxLayout>(items, spacing, margins);
}

QWidget* widgetOf(QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

QSplitter* split(Qt::Orientation orientation, const QList<QWidget*>& parts,
                 const QList<int>& sizes) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    for (QWidget* part : parts)
        splitter->addWidget(part);
    splitter->setSizes(sizes);
    return splitter;
}

QAction* addTab(QBoxLayout* bar, QStackedWidget* pages, QWidget* page, const char* name,
                const QString& text, const QString& help) {
    pages->addWidget(page);
    auto* action = makeAction(pages, name, text);
    action->setToolTip(help);
    action->setCheckable(true);
    const auto follow = [=] { action->setChecked(pages->currentWidget() == page); };
    follow();
    QObject::connect(pages, &QStackedWidget::currentChanged, action, follow);
    QObject::connect(action, &QAction::triggered, pages, [=] {
        pages->setCurrentWidget(page);
        follow();
    });
    auto* tab = toolButton(action);
    tab->setProperty("role", "tab");
    bar->addWidget(tab);
    return action;
}

} // namespace lloydscope
