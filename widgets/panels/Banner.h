#pragma once

#include <QFrame>

class QLabel;

namespace lloydscope {

/// A message across the window. Unlike a dialog it blocks nothing. Hidden while empty.
class Banner : public QFrame {
    Q_OBJECT

public:
    enum class Tone { Error, Warning };

    explicit Banner(Tone tone);

    void showMessage(const QString& message);
    void dismiss();
    /// Empty once dismissed.
    const QString& message() const { return m_message; }

private:
    QString m_message;
    QLabel* m_label;
};

} // namespace lloydscope
