#pragma once

#include <QFrame>

class QLabel;
class QPushButton;

namespace lloydscope {

/// One line about the state of things, with the ways out of it as links. Hidden while empty.
class NoticeBar : public QFrame {
public:
    /// Its label is named `name`. `role` is the theme's "notice" or "doubt".
    NoticeBar(const char* name, const char* role);

    QPushButton* addLink(const char* name, const QString& text);
    void setText(const QString& text);

private:
    QLabel* m_label;
};

} // namespace lloydscope
