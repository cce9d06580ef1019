#pragma once

#include "core/analysis/Placement.h"

#include <QAbstractButton>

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

} // namespace lloydscope
