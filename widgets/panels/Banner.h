#pragma once

#include <QFrame>

#include <functional>

class QLabel;

namespace lloydscope {

/// A message across the window. Unlike a dialog it blocks nothing. Hidden while empty.
class Banner : public QFrame {
    Q_OBJECT

public:
    enum class Tone { Error, Warning };

    explicit Banner(Tone tone);

    void showMessage(const QString& message);
    /// Adds a button below the message, until another message comes. A click dismisses both.
    void offer(const QString& label, const QString& toolTip, const std::function<void()>& take);
    void dismiss();
    /// Empty once dismissed.
    const QString& message() const { return m_message; }

private:
    QString m_message;
    QLabel* m_label;
    QWidget* m_offers;
};

} // namespace lloydscope
