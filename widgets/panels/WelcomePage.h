#pragma once

#include "core/raster/Placement.h"

#include <QAbstractButton>
#include <QScrollArea>

class QGridLayout;
class QLabel;
class QVBoxLayout;

namespace lloydscope {

/// A button that shows an example: a sketch of its clusters, its title, size and description.
class ExampleCard : public QAbstractButton {
    Q_OBJECT

public:
    ExampleCard(const QString& title, QString shape, QString description);

    /// `labels` has one per point.
    void setSketch(const PointCloud& cloud, std::vector<std::int32_t> labels);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintSketch(QPainter& painter, const QRectF& area) const;

    QString m_shape;
    QString m_description;
    std::vector<float> m_coordinates;
    Box m_box;
    std::vector<std::int32_t> m_labels;
};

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
