#pragma once

#include <QFrame>

class QLabel;

namespace lloydscope {

/// An error message across the window. Unlike a dialog it blocks nothing. Hidden while empty.
class Banner : public QFrame {
    Q_OBJECT

public:
    Banner();

    void showMessage(const QString& message);
    void dismiss();
    /// Empty once dismissed.
    const QString& message() const { return m_message; }

private:
    QString m_message;
    QLabel* m_label;
};

} // namespace lloydscope
