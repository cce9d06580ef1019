#pragma once

#include <QLabel>

class QPushButton;

// Qt takes text that looks like HTML for HTML. File, dataset and column names must stay text.
namespace lloydscope {

/// A label that never interprets its text. `role` is the theme's "heading", "faint", "strong" or
/// "problem". The layout that it is put into owns it.
QLabel* plainLabel(const QString& text = {}, const char* role = "");

/// The same, wrapping to whatever width it gets.
QLabel* paragraph(const QString& text = {}, const char* role = "");

/// A button that looks like a link, and shows exactly `text`.
QPushButton* linkButton(const char* name, const QString& text);

/// `text`, cut off where a message would crowd out the rest of the window.
QString clipped(const QString& text);

/// `text` as a tool tip that shows exactly that.
QString plainToolTip(const QString& text);

/// `text` for a button or menu entry, where "&" would mark a shortcut.
QString plainCaption(QString text);

/// `text` with break points after slashes and inside very long words, for a label that wraps.
QString breakable(const QString& text);

/// One line of plain text that is shortened to its width, with the whole as its tool tip. With
/// Qt::ElideNone it is shown whole or not at all.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role, Qt::TextElideMode mode = Qt::ElideMiddle);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode m_mode;
};

} // namespace lloydscope
