#pragma once

#include <QLabel>

// Qt takes text that looks like HTML for HTML. File, dataset and column names must stay text.
namespace lloydscope {

/// A label that never interprets its text. `role` is the theme's "heading", "faint" or "strong".
/// The layout that it is put into owns it.
QLabel* plainLabel(const QString& text = {}, const char* role = "");

/// `text` as a tool tip that shows exactly that.
QString plainToolTip(const QString& text);

/// `text` for a button or menu entry, where "&" would mark a shortcut.
QString plainCaption(QString text);

/// `text` with break points after slashes and inside very long words, for a label that wraps.
QString breakable(const QString& text);

/// One line of plain text that is shortened to its width, with the whole as its tool tip.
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
