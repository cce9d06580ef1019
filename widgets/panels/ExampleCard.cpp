#include "widgets/panels/ExampleCard.h"

#include "core/analysis/Palette.h"
#include "widgets/Theme.h"
#include "widgets/picture/Camera.h"

#include <QPainter>

namespace lloydscope {

ExampleCard::ExampleCard(const QString& title, QString shape, QString description)
    : m_shape(std::move(shape)), m_description(std::move(description)) {
    setText(title);
    setAccessibleDescription(m_description);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
}

void ExampleCard::setSketch(const PointCloud& cloud, std::vector<std::int32_t> labels) {
    m_coordinates = cloud.coordinates;
    m_box = placeCloud(std::make_shared<PointCloud>(cloud), Monitor()).box;
    m_labels = std::move(labels);
    update();
}

QSize ExampleCard::sizeHint() const {
    return QSize(15, 17) * fontMetrics().height();
}

QSize ExampleCard::minimumSizeHint() const {
    return QSize(15, 13) * fontMetrics().height();
}

void ExampleCard::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(underMouse() || hasFocus() ? theme::now().accent : theme::now().rule);
    painter.setBrush(isDown() ? theme::now().grid : theme::now().paper);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);

    const double line = fontMetrics().lineSpacing();
    QRectF area = QRectF(rect()).adjusted(12, 10, -12, -8);
    const double textTop = area.bottom() - 4.5 * line;
    paintSketch(painter, QRectF(area.topLeft(), QPointF(area.right(), textTop - 8)));

    area.setTop(textTop);
    painter.setPen(theme::now().faintInk);
    painter.drawText(area.adjusted(0, 1.15 * line, 0, 0), m_shape);
    painter.setPen(theme::now().ink);
    painter.drawText(area.adjusted(0, 2.3 * line, 0, 0), Qt::TextWordWrap, m_description);
    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    painter.drawText(area, text());
}

void ExampleCard::paintSketch(QPainter& painter, const QRectF& area) const {
    Camera camera;
    camera.setBox(m_box);
    camera.setViewport(area);
    const double radius = m_labels.size() < 500 ? 2.4 : 1.3;
    const Palette palette = &theme::now() == &theme::dark ? Palette().forDarkPaper() : Palette();
    painter.setPen(Qt::NoPen);
    for (std::size_t point = 0; point < m_labels.size(); ++point) {
        painter.setBrush(QColor(palette.of(m_labels[point])));
        const float* at = &m_coordinates[3 * point];
        painter.drawEllipse(camera.toScreen({at[0], at[1], at[2]}), radius, radius);
    }
}

} // namespace lloydscope
