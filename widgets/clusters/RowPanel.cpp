#include "widgets/clusters/RowPanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/Theme.h"
#include "widgets/clusters/RowImage.h"

#include <QBoxLayout>
#include <QPainter>

#include <cmath>

namespace lloydscope {

/// The annotations, and then the columns. Of many, those that hold 0 are left out.
class RowPanel::Values : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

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

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : int(m_texts.size() + m_numbers.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : 2;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const bool isValue = index.column() == 1;
        const int row = index.row();
        const bool isAnnotation = row < std::ssize(m_texts);
        if (role == Qt::TextAlignmentRole)
            return cellAlignment(isValue);
        if (role == Qt::ForegroundRole && isAnnotation && !isValue)
            return theme::now().accent;
        if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
            return {};
        const QString text = QString::fromStdString(
            isAnnotation ? isValue ? m_texts[row] : m_source.annotations[row].name
                         : numberText(m_numbers[row - m_texts.size()], isValue));
        return role == Qt::DisplayRole ? text : plainToolTip(text);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        return columnHeading({RowPanel::tr("Column"), m_skipsZeros ? RowPanel::tr("Value, unless 0")
                                                                   : RowPanel::tr("Value")},
                             section == 1, section, orientation, role);
    }

private:
    std::string numberText(const std::pair<int, double>& number, bool isValue) const {
        const auto [column, value] = number;
        if (!isValue)
            return m_source.columnName(column);
        // A float32 is spared the digits that widening has added.
        const bool isNarrow = double(float(value)) == value && value != std::floor(value);
        return std::isnan(value) ? "–"
               : isNarrow        ? QString::number(value, 'g', 7).toStdString()
                                 : formatNumber(value);
    }

    SourceInfo m_source;
    std::vector<std::string> m_texts;
    std::vector<std::pair<int, double>> m_numbers;
    bool m_skipsZeros = false;
};

/// A strip from the first iteration to the last, in the colours of the row's clusters.
class RowPanel::Journey : public QWidget {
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
    : m_image(plainLabel()),
      m_name(new ElidedLabel("strong")),
      m_cluster(new ElidedLabel("", Qt::ElideRight)),
      m_stays(new ElidedLabel("faint", Qt::ElideLeft)),
      m_journey(new Journey),
      m_values(new Values(this)) {
    m_image->setObjectName("rowImage");
    m_name->setObjectName("rowName");
    m_cluster->setObjectName("rowCluster");
    m_stays->setObjectName("rowStays");
    m_journey->setFixedHeight(14);
    m_journey->setToolTip(tr("Its cluster from the first iteration to the last"));

    auto* lines = new QVBoxLayout;
    lines->setSpacing(1);
    for (QWidget* line : std::initializer_list<QWidget*>{m_name, m_cluster, m_journey, m_stays})
        lines->addWidget(line);
    auto* top = new QHBoxLayout;
    top->addWidget(m_image);
    top->addLayout(lines, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(top);
    layout->addWidget(setUpList(new QTableView, "rowValues", tr("The row's values"), m_values), 1);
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
    m_journey->iteration = iteration;
    m_journey->iterations = iterations;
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
    m_image->setPixmap(m_shape ? rowImage(own.values, *m_shape, 64) : QPixmap());
    m_image->setVisible(m_shape.has_value());
    m_name->setText(m_report ? m_key.rowName(own.row) : tr("Reading…"));
    m_cluster->setText(own.cluster < 0
                           ? QString()
                           : tr("%1, at a distance of %2")
                                 .arg(m_key.title(own.cluster), roughNumber(own.distance)));
    QStringList stays;
    m_journey->stays.clear();
    for (const auto& [iteration, cluster] : m_report ? m_report->stays : std::vector<Stay>()) {
        m_journey->stays.emplace_back(iteration, m_key.colour(cluster));
        stays << (iteration == 1 ? tr("In %1").arg(cluster)
                                 : tr("%1 from iteration %2").arg(cluster).arg(iteration));
    }
    m_stays->setText(stays.join(", ") + (stays.size() == 1 ? tr(" all along") : ""));
    m_journey->setVisible(!stays.empty());
    m_journey->update();
}

} // namespace lloydscope
