#include "widgets/panels/WelcomePage.h"

#include "core/raster/Colouring.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"
#include "widgets/picture/Camera.h"

#include <QApplication>
#include <QFileInfo>
#include <QFrame>
#include <QGridLayout>
#include <QPainter>

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

constexpr int mostCardsPerRow = 4;
constexpr int introductionWidth = 240;
constexpr int gutter = 36;

} // namespace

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
    const Palette palette = theme::isDark() ? Palette().forDarkPaper() : Palette();
    painter.setPen(Qt::NoPen);
    for (std::size_t point = 0; point < m_labels.size(); ++point) {
        painter.setBrush(QColor(palette.of(m_labels[point])));
        const float* at = &m_coordinates[3 * point];
        painter.drawEllipse(camera.toScreen({at[0], at[1], at[2]}), radius, radius);
    }
}

WelcomePage::WelcomePage()
    : m_cards(new QGridLayout),
      m_credits(paragraph({}, "faint")),
      m_recentHeading(plainLabel(tr("Recent files"), "heading")),
      m_recent(vBox({}, 0)) {
    m_cards->setSpacing(12);
    QLayout* examples =
        vBox({plainLabel(tr("Or try an example"), "heading"), m_cards, m_credits}, 10);
    QWidget* content = widgetOf(hBox({makeIntroduction(), {examples, 1}}, gutter));
    content->setMaximumWidth(1280);

    auto* page = new QWidget;
    auto* centring = new QGridLayout(page);
    centring->setContentsMargins(gutter, 16, gutter, 16);
    centring->setSpacing(0);
    centring->addWidget(content, 1, 1);
    centring->setColumnStretch(1, 1000);
    for (const int margin : {0, 2}) {
        centring->setRowStretch(margin, 1);
        centring->setColumnStretch(margin, 1);
    }
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
}

void WelcomePage::addExample(const QString& name, ExampleCard* card, const QString& credit) {
    card->setObjectName(name);
    m_examples << card;
    arrangeCards();
    connect(card, &ExampleCard::clicked, this, [this, name] { emit exampleChosen(name); });
    if (!credit.isEmpty())
        m_credits->setText((m_credits->text() + '\n' + card->text() + ": " + credit).trimmed());
}

void WelcomePage::setRecentFiles(const QStringList& files) {
    while (const std::unique_ptr<QLayoutItem> item{m_recent->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const QString& file : files) {
        QPushButton* link =
            linkButton("recent", fontMetrics().elidedText(QFileInfo(file).fileName(),
                                                          Qt::ElideMiddle, introductionWidth - 8));
        link->setToolTip(plainToolTip(file));
        connect(link, &QPushButton::clicked, this, [this, file] { emit fileChosen(file); });
        m_recent->addWidget(link);
    }
    m_recentHeading->setVisible(!files.empty());
}

void WelcomePage::resizeEvent(QResizeEvent* event) {
    arrangeCards();
    QScrollArea::resizeEvent(event);
}

void WelcomePage::arrangeCards() {
    const int room = width() - introductionWidth - 3 * gutter;
    for (int place = 0; ExampleCard* card : std::as_const(m_examples)) {
        const int pitch = card->minimumSizeHint().width() + m_cards->spacing();
        const int perRow = std::clamp(room / pitch, 1, mostCardsPerRow);
        m_cards->removeWidget(card);
        m_cards->addWidget(card, place / perRow, place % perRow);
        ++place;
    }
}

QWidget* WelcomePage::makeIntroduction() {
    QLabel* icon = plainLabel();
    icon->setPixmap(QApplication::windowIcon().pixmap(QSize(72, 72), devicePixelRatio()));
    QLabel* title = plainLabel("Lloydscope");
    title->setStyleSheet("font-size: 24pt;");

    QPushButton* open = pushButton("open", tr("Open a File…"), "primary");
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);
    QLabel* purpose = paragraph(
        tr("Cluster your data with k-means, then wind the run back and forth like a film."));
    QLabel* formats = paragraph(tr("HDF5 of any kind (AnnData, 10x, loom, NeXus, pandas), MATLAB, "
                                   "NetCDF, Parquet, NumPy, CSV, JSON Lines, images, PLY or a "
                                   "saved run. You can also drop it here; "
                                   "several files with equal columns make one matrix."),
                                "faint");

    QVBoxLayout* column =
        vBox({icon, title, purpose, vGap(14), open, formats, vGap(18), m_recentHeading, m_recent});
    column->addStretch();
    QWidget* introduction = widgetOf(column);
    introduction->setFixedWidth(introductionWidth);
    return introduction;
}

} // namespace lloydscope
