#pragma once

#include "widgets/panels/ExampleCard.h"

#include <QScrollArea>

class QGridLayout;
class QLabel;
class QVBoxLayout;

namespace lloydscope {

/// What the window shows while nothing is open: a way to open a file, recent files and examples.
class WelcomePage : public QScrollArea {
    Q_OBJECT

public:
    WelcomePage();

    /// Takes over the card, and names it `name`. A `credit` is listed under the cards.
    void addExample(const QString& name, ExampleCard* card, const QString& credit);
    /// Absolute paths, the latest first.
    void setRecentFiles(const QStringList& files);

signals:
    void openRequested();
    void fileChosen(const QString& file);
    void exampleChosen(const QString& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrangeCards();
    QWidget* makeIntroduction();

    QList<ExampleCard*> m_examples;
    QGridLayout* m_cards;
    QLabel* m_credits;
    QLabel* m_recentHeading;
    QVBoxLayout* m_recent;
};

} // namespace lloydscope
