#include "widgets/panels/ClusterProfilePanel.h"

#include "core/data/Text.h"
#include "widgets/ClusterColours.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"
#include "widgets/panels/ClusterProfileModel.h"
#include "widgets/panels/ClusterSpectrum.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace lloydscope {
namespace {

/// Lays a bar under each row, from the middle of the table, which stands for the overall mean.
class DifferenceDelegate : public QStyledItemDelegate {
public:
    explicit DifferenceDelegate(ClusterProfileModel* model)
        : QStyledItemDelegate(model), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyleOptionViewItem text = option;
        text.rect.adjust(0, 0, 0, -4);
        QStyledItemDelegate::paint(painter, text, index);

        const int middle = static_cast<const QTableView*>(option.widget)->viewport()->width() / 2;
        const double length = (middle - 4) * index.data(ClusterProfileModel::barRole).toDouble();
        const int top = option.rect.bottom() - 4;
        const auto fill = [&](const QRectF& shape, const QColor& colour) {
            painter->fillRect(shape.normalized() & QRectF(option.rect), colour);
        };
        fill(QRectF(4, top + 1, 2 * middle - 8, 1), theme::grid);
        fill(QRectF(middle, top, length, 3), clusterColour(m_model->profile().cluster));
        fill(QRectF(middle, top - 1, 1, 5), theme::faintInk);
    }

private:
    const ClusterProfileModel* m_model;
};

bool isSpectrum(const SourceInfo& source) {
    const Axis* axis = source.spectralAxis();
    const bool hasPositions = axis != nullptr && !axis->values.empty();
    const bool hasOrder = axis != nullptr || source.subject == Subject::Spectra;
    return source.columns > 1 && (hasPositions || (hasOrder && source.columnNames.empty()));
}

} // namespace

ClusterProfilePanel::ClusterProfilePanel()
    : m_model(new ClusterProfileModel(this)),
      m_state(new ElidedLabel("faint", Qt::ElideRight)),
      m_filter(new QLineEdit),
      m_table(new QTableView),
      m_spectrum(new ClusterSpectrum) {
    m_state->setObjectName("profileState");
    m_filter->setObjectName("profileFilter");
    m_filter->setClearButtonEnabled(true);
    m_table->setObjectName("profile");
    m_table->setAccessibleName(tr("Profile of the chosen cluster"));
    m_table->setModel(m_model);
    m_table->setItemDelegate(new DifferenceDelegate(m_model));
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->setFocusPolicy(Qt::NoFocus);
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    QHeaderView* header = m_table->horizontalHeader();
    header->setSectionsClickable(false);
    header->setResizeContentsPrecision(30);
    header->setMinimumSectionSize(2 * fontMetrics().height());
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(ClusterProfileModel::Name, QHeaderView::Stretch);

    auto* title = new QHBoxLayout;
    title->setSpacing(10);
    title->addWidget(plainLabel(tr("Profile"), "heading"));
    title->addWidget(m_state, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(title);
    layout->addWidget(m_filter);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_spectrum, 1);

    connect(m_filter, &QLineEdit::textChanged, m_model, &ClusterProfileModel::setFilter);
    connect(m_table, &QAbstractItemView::clicked, this, [this](const QModelIndex& index) {
        emit columnChosen(index.data(ClusterProfileModel::sourceColumnRole).toInt());
    });
    hide();
}

void ClusterProfilePanel::setColumns(const DatasetInfo& info) {
    m_isSpectrum = isSpectrum(info.source);
    QStringList names;
    for (int column = 0; !m_isSpectrum && column < info.source.columns; ++column)
        names << QString::fromStdString(info.source.columnName(column));
    m_model->setNames(std::move(names));
    m_filter->clear();
    m_filter->setPlaceholderText(
        tr("Search %1").arg(formatCount(info.source.columns, "column").c_str()));
    m_spectrum->setColumns(m_isSpectrum ? info : DatasetInfo());
    m_filter->setVisible(m_model->isRanked());
    m_table->setVisible(!m_isSpectrum);
    m_spectrum->setVisible(m_isSpectrum);
}

void ClusterProfilePanel::setReading() {
    m_state->setText(tr("reading…"));
    show();
}

void ClusterProfilePanel::setProfile(ClusterProfile profile) {
    m_state->setText(tr("cluster %1, iteration %2").arg(profile.cluster).arg(profile.iteration));
    if (m_isSpectrum) {
        m_spectrum->setProfile(std::move(profile));
    } else {
        if (m_model->isRanked() && profile.cluster != m_model->profile().cluster)
            m_table->scrollToTop();
        m_model->setProfile(std::move(profile));
    }
    show();
}

void ClusterProfilePanel::clear() {
    m_model->setProfile({});
    m_spectrum->setProfile({});
    hide();
}

} // namespace lloydscope
