#include "widgets/clusters/RowViews.h"

#include "core/base/Text.h"
#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"
#include "widgets/rows/Excerpts.h"

#include <QPainter>
#include <QPlainTextEdit>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lloydscope {
namespace {

constexpr int imageSide = 32;
constexpr int listedThumbnailSide = 56;

} // namespace

QPixmap rowImage(const std::vector<double>& values, const ImageShape& shape, int side) {
    if (std::ssize(values) != std::int64_t(shape.width) * shape.height * shape.channels)
        return {};
    double low = std::numeric_limits<double>::max();
    double high = -low;
    for (const double value : values) {
        low = std::isfinite(value) ? std::min(low, value) : low;
        high = std::isfinite(value) ? std::max(high, value) : high;
    }
    const auto level = [&](double value) {
        const double share = (value - low) / (high - low);
        return std::isfinite(share) ? int(std::lround(255 * share)) : 0;
    };
    QImage image(shape.width, shape.height, QImage::Format_RGB32);
    for (int pixel = 0; pixel < shape.width * shape.height; ++pixel) {
        const double* first = &values[std::size_t(pixel) * shape.channels];
        image.setPixel(pixel % shape.width, pixel / shape.width,
                       qRgb(level(first[0]), level(first[shape.channels / 2]),
                            level(first[shape.channels - 1])));
    }
    const double ratio = qApp->devicePixelRatio();
    const QSize room = QSize(side, side) * ratio;
    QPixmap scaled = QPixmap::fromImage(image.scaled(
        room, Qt::KeepAspectRatio,
        shape.width > room.width() ? Qt::SmoothTransformation : Qt::FastTransformation));
    scaled.setDevicePixelRatio(ratio);
    return scaled;
}

QPixmap squarePixmap(const QImage& image, int side) {
    const double ratio = qApp->devicePixelRatio();
    QPixmap square(QSize(side, side) * ratio);
    square.fill(Qt::transparent);
    if (!image.isNull()) {
        const QImage scaled =
            image.scaled(square.size(), Qt::KeepAspectRatio, Qt::SmoothTransformation);
        QPainter(&square).drawImage(square.rect().center() - scaled.rect().center(), scaled);
    }
    square.setDevicePixelRatio(ratio);
    return square;
}

class RowListView::Model : public TableModel {
public:
    enum Column { Name, Cluster, Distance };

    explicit Model(QObject* parent)
        : TableModel(parent, {{tr("Row")}, {tr("Cluster")}, {tr("Distance"), Qt::AlignRight}}) {}

    const std::vector<ListedRow>& listed() const { return m_rows; }
    bool hasTexts() const { return m_key.excerpts != nullptr && m_key.excerpts->columns().text(); }
    bool hasThumbnails() const {
        return m_key.excerpts != nullptr && m_key.excerpts->columns().image;
    }

    void setShowsSimilarity(bool showsSimilarity) {
        m_showsSimilarity = showsSimilarity;
        emit headerDataChanged(Qt::Horizontal, Distance, Distance);
    }

    void setRows(std::vector<ListedRow> listed, const std::optional<ImageShape>& shape) {
        beginResetModel();
        m_rows = std::move(listed);
        m_images.clear();
        for (const ListedRow& row : m_rows)
            m_images << (shape ? rowImage(row.values, *shape, imageSide) : QVariant());
        endResetModel();
    }

    void setKey(const ClusterKey& key) {
        m_key = key;
        reportCells();
    }

private:
    int rows() const override { return int(m_rows.size()); }

    Heading heading(int column) const override {
        if (column == Distance && m_showsSimilarity)
            return {tr("Similarity"), Qt::AlignRight,
                    tr("The cosine of the angle between the rows")};
        return TableModel::heading(column);
    }

    Cell cell(int row, int column) const override {
        const ListedRow& shown = m_rows[row];
        if (column == Name) {
            return {
                .text = hasTexts() ? m_key.excerpts->textOf(shown.row) : m_key.rowName(shown.row),
                .decoration = hasThumbnails() ? squarePixmap(m_key.excerpts->thumbnailOf(shown.row),
                                                             listedThumbnailSide)
                                              : m_images[row]};
        }
        if (column == Distance && m_showsSimilarity)
            return {QString::number(1 - shown.distance * shown.distance / 2, 'f', 3)};
        if (column == Distance)
            return {roughNumber(shown.distance)};
        if (shown.cluster < 0)
            return {"–"};
        return {.text = QString::number(shown.cluster), .decoration = m_key.colour(shown.cluster)};
    }

    QString toolTip(int row, int /*column*/) const override {
        const int cluster = m_rows[row].cluster;
        const QString text = hasTexts() ? m_key.excerpts->textOf(m_rows[row].row) + '\n' : "";
        return text + m_key.rowName(m_rows[row].row) +
               (cluster < 0 ? "" : '\n' + m_key.title(cluster));
    }

    std::vector<ListedRow> m_rows;
    QVariantList m_images;
    bool m_showsSimilarity = false;
    ClusterKey m_key;
};

RowListView::RowListView(const char* name, const QString& accessibleName)
    : m_model(new Model(this)) {
    setUpList(this, name, accessibleName, m_model);
    stretchColumn(this, Model::Name, QHeaderView::ResizeToContents);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    connect(this, &QAbstractItemView::clicked, this,
            [this](const QModelIndex& index) { emit rowClicked(rows()[index.row()].row); });
}

void RowListView::setRows(std::vector<ListedRow> rows, const std::optional<ImageShape>& shape) {
    m_model->setRows(std::move(rows), shape);
    m_hasShape = shape.has_value();
    fitRows();
}

void RowListView::setShowsSimilarity(bool showsSimilarity) {
    m_model->setShowsSimilarity(showsSimilarity);
}

void RowListView::fitRows() {
    const bool hasTexts = m_model->hasTexts();
    const int image = m_model->hasThumbnails() ? listedThumbnailSide : m_hasShape ? imageSide : 0;
    verticalHeader()->setDefaultSectionSize(
        std::max(image + 4, (hasTexts ? 2 : 1) * fontMetrics().height() + 7));
    setWordWrap(hasTexts);
    setAlternatingRowColors(hasTexts);
    setTextElideMode(hasTexts ? Qt::ElideRight : Qt::ElideMiddle);
    // A text needs the room, and the tool tip names the cluster.
    setColumnHidden(Model::Cluster, hasTexts);
}

void RowListView::setKey(const ClusterKey& key) {
    m_model->setKey(key);
    fitRows();
}

const std::vector<ListedRow>& RowListView::rows() const {
    return m_model->listed();
}

/// The annotations, and then the columns. Of many, those that hold 0 are left out.
class RowPanel::Values : public TableModel {
public:
    explicit Values(QObject* parent) : TableModel(parent) {}

    void setSource(const SourceInfo& source) {
        setReport({});
        m_source = source;
    }

    void setReport(const RowReport& report) {
        beginResetModel();
        m_texts = report.annotations;
        m_numbers.clear();
        m_skipsZeros = report.own.values.size() > 1000;
        for (int column = 0; const double value : report.own.values) {
            if (value != 0 || !m_skipsZeros)
                m_numbers.emplace_back(column, value);
            ++column;
        }
        endResetModel();
    }

private:
    int rows() const override { return int(m_texts.size() + m_numbers.size()); }
    int columns() const override { return 2; }

    Heading heading(int column) const override {
        if (column == 0)
            return {tr("Column")};
        return {m_skipsZeros ? tr("Value, unless 0") : tr("Value"), Qt::AlignRight};
    }

    Cell cell(int row, int column) const override {
        if (row < std::ssize(m_texts) && column == 0)
            return {QString::fromStdString(m_source.annotations[row].name), theme::now().accent};
        if (row < std::ssize(m_texts))
            return {cellText(m_texts[row])};
        const auto [sourceColumn, value] = m_numbers[row - m_texts.size()];
        if (column == 0)
            return {QString::fromStdString(m_source.columnName(sourceColumn))};
        // A float32 is spared the digits that widening has added.
        if (double(float(value)) == value && value != std::floor(value))
            return {QString::number(value, 'g', 7)};
        return {std::isnan(value) ? "–" : QString::fromStdString(formatNumber(value))};
    }

    QString toolTip(int row, int column) const override { return cell(row, column).text; }

    SourceInfo m_source;
    std::vector<std::string> m_texts;
    std::vector<std::pair<int, double>> m_numbers;
    bool m_skipsZeros = false;
};

/// A strip from the first iteration to the last, in the colours of the row's clusters.
class RowPanel::StayStrip : public QWidget {
public:
    std::vector<std::pair<int, QColor>> stays;
    int iteration = 0;
    int iterations = 1;

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const double step = double(width()) / std::max(iterations, 1);
        for (const auto& [first, colour] : stays)
            painter.fillRect(QRectF((first - 1) * step, 3, width(), height() - 6), colour);
        painter.fillRect(QRectF((iteration - 0.5) * step - 1, 0, 2, height()), theme::now().ink);
    }
};

RowPanel::RowPanel()
    : m_image(named(plainLabel(), "rowImage")),
      m_name(named(new ElidedLabel("strong", Qt::ElideMiddle), "rowName")),
      m_cluster(named(new ElidedLabel(""), "rowCluster")),
      m_stays(named(new ElidedLabel("faint", Qt::ElideLeft), "rowStays")),
      m_strip(new StayStrip),
      m_text(named(new QPlainTextEdit, "rowText", tr("The row's text"))),
      m_values(new Values(this)) {
    m_text->setReadOnly(true);
    m_strip->setFixedHeight(14);
    m_strip->setToolTip(tr("Its cluster from the first iteration to the last"));
    QLayout* lines = vBox({m_name, m_cluster, m_strip, m_stays}, 1);
    QTableView* table = setUpList(new QTableView, "rowValues", tr("The row's values"), m_values);
    setLayout(vBox({hBox({m_image, {lines, 1}}), {m_text, 3}, {table, 2}}));
}

void RowPanel::setColumns(const SourceInfo& source, const std::optional<ImageShape>& shape) {
    m_values->setSource(source);
    m_shape = shape;
    clear();
}

void RowPanel::setReport(RowReport report, int iteration, int iterations) {
    if (!m_report || m_report->own.row != report.own.row)
        m_values->setReport(report);
    m_report = std::move(report);
    m_strip->iteration = iteration;
    m_strip->iterations = iterations;
    showReport();
}

void RowPanel::setKey(const ClusterKey& key) {
    m_key = key;
    showReport();
}

void RowPanel::clear() {
    m_report.reset();
    m_values->setReport({});
    showReport();
}

void RowPanel::showReport() {
    const ListedRow own = m_report ? m_report->own : ListedRow();
    const TextColumns columns =
        m_key.excerpts != nullptr ? m_key.excerpts->columns() : TextColumns();
    m_image->setPixmap(
        columns.image
            ? squarePixmap(m_report ? m_key.excerpts->thumbnailOf(own.row) : QImage(), 120)
        : m_shape ? rowImage(own.values, *m_shape, 64)
                  : QPixmap());
    m_image->setVisible(m_shape || columns.image);
    const bool hasText =
        m_report && !columns.texts.empty() && columns.texts[0] < std::ssize(m_report->annotations);
    // Setting the same text again would scroll back to its start.
    if (const std::string text = hasText ? m_report->annotations[columns.texts[0]] : "";
        std::exchange(m_shownText, text) != text)
        m_text->setPlainText(QString::fromStdString(text));
    m_text->setVisible(!columns.texts.empty());
    m_name->setText(m_report ? m_key.rowName(own.row) : tr("Reading…"));
    m_cluster->setText(own.cluster < 0
                           ? QString()
                           : tr("%1, at a distance of %2")
                                 .arg(m_key.title(own.cluster), roughNumber(own.distance)));
    QStringList stays;
    m_strip->stays.clear();
    for (const auto& [iteration, cluster] : m_report ? m_report->stays : std::vector<Stay>()) {
        m_strip->stays.emplace_back(iteration, m_key.colour(cluster));
        stays << (iteration == 1 ? tr("In %1").arg(cluster)
                                 : tr("%1 from iteration %2").arg(cluster).arg(iteration));
    }
    m_stays->setText(stays.join(", ") + (stays.size() == 1 ? tr(" all along") : ""));
    m_strip->setVisible(!stays.empty());
    m_strip->update();
}

} // namespace lloydscope
