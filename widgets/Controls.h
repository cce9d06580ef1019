#pragma once

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include <initializer_list>

class QSplitter;
class QStackedWidget;

// What panels are built from. A layout owns what is put into it. A `name` is an object name, by
// which tests and the theme find a widget, and a `role` is one of the theme's looks.
namespace lloydscope {

template <typename Widget>
Widget* named(Widget* widget, QAnyStringView name, const QString& accessibleName = {},
              const QString& toolTip = {}) {
    widget->setObjectName(name);
    widget->setAccessibleName(accessibleName);
    widget->setToolTip(toolTip);
    return widget;
}

/// Changes the role of a widget that may be on the screen.
void setRole(QWidget* widget, const char* role);

/// Gives a panel the paper's colour in place of the window's.
void fillWithPaper(QWidget* panel);

/// A label that never interprets its text. Its roles are "heading", "faint", "strong", "short" and
/// "problem".
QLabel* plainLabel(const QString& text = {}, const char* role = "");

/// The same, wrapping to whatever width it gets.
QLabel* paragraph(const QString& text = {}, const char* role = "");

/// One line of plain text that is shortened to its width, with the whole as its tool tip. With
/// Qt::ElideNone it is shown whole or not at all.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role, Qt::TextElideMode mode = Qt::ElideRight);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode m_mode;
};

/// Its role may be "primary".
QPushButton* pushButton(QAnyStringView name, const QString& text, const char* role = "");

/// A button that looks like a link, and shows exactly `text`.
QPushButton* linkButton(QAnyStringView name, const QString& text, const QString& toolTip = {});

/// Makes `button` trigger the action and be enabled with it. A click leaves the focus where it is.
QPushButton* triggering(QAction* action, QPushButton* button);

/// The tool tip is `help`, if there is any, followed by the key.
QAction* makeAction(QObject* parent, const char* name, const QString& text,
                    const QKeySequence& key = {}, const QString& help = {});

QToolButton* toolButton(QAction* action);

/// A widget or a layout with its stretch factor, or room between them.
struct LayoutItem {
    LayoutItem(QWidget* item, int factor = 0) : widget(item), stretch(factor) {}
    LayoutItem(QLayout* item, int factor = 0) : layout(item), stretch(factor) {}
    LayoutItem(QSpacerItem* item, int factor = 0) : spacer(item), stretch(factor) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    QSpacerItem* spacer = nullptr;
    int stretch;
};

/// Fixed room in an hBox(), and in a vBox().
QSpacerItem* hGap(int pixels);
QSpacerItem* vGap(int pixels);

/// With a spacing of -1, a box takes that of the layout around it, or the style's.
QHBoxLayout* hBox(std::initializer_list<LayoutItem> items, int spacing = -1, QMargins margins = {});
QVBoxLayout* vBox(std::initializer_list<LayoutItem> items, int spacing = -1, QMargins margins = {});

/// A layout as a widget, which can be hidden or go into a splitter.
QWidget* widgetOf(QLayout* layout);

/// With a thin handle. No part can be collapsed.
QSplitter* split(Qt::Orientation orientation, const QList<QWidget*>& parts,
                 const QList<int>& sizes);

/// Adds a page to `pages`, and to `bar` the tab that shows it. The action is checked while it does.
QAction* addTab(QBoxLayout* bar, QStackedWidget* pages, QWidget* page, const char* name,
                const QString& text, const QString& help);

} // namespace lloydscope
