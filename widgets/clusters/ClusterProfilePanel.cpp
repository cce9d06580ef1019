#include "widgets/clusters/ClusterProfilePanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/Theme.h"
#include "widgets/clusters/ClusterProfileModel.h"
#include "widgets/clusters/ClusterSpectrum.h"
#include "widgets/clusters/RowImage.h"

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
    DifferenceDelegate(std::function<QColor()> colour, QObject* parent)
        : QStyledItemDelegate(parent), m_colour(std::move(colour)) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyleOptionViewItem text = option;
        text.rect.adjust(0, 0, 0, -4);
        QStyledItemDelegate::paint(painter, text, index);

        const int middle = static_cast<const QTableView*>(option.widget)->viewport()->width() / 2;
        const double length =
            (middle - 4) * index.data(ClusterProfileModel::differenceRole).toDouble();
        const int top = option.rect.bottom() - 4;
        const auto fill = [&](const QRectF& shape, const QColor& colour) {
            painter->fillRect(shape.normalized() & QRectF(option.rect), colour);
        };
        fill(QRectF(4, top + 1, 2 * middle - 8, 1), theme::now().grid);
        fill(QRectF(middle, top, length, 3), m_colour());
        fill(QRectF(middle, top - 1, 1, 5), theme::now().faintInk);
    }

private:
    std::function<QColor()> m_colour;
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
      m_values(paragraph({}, "faint")),
      m_filter(new QLineEdit),
      m_table(new QTableView),
      m_spectrum(new ClusterSpectrum),
      m_image(plainLabel()) {
    m_state->setObjectName("profileState");
    m_values->setObjectName("profileValues");
    m_filter->setObjectName("profileFilter");
    m_filter->setClearButtonEnabled(true);
    m_image->setObjectName("meanImage");
    m_image->setToolTip(tr("The mean, as an image"));
    setUpList(m_table, "profile", tr("Profile of the chosen cluster"), m_model);
    m_table->setItemDelegate(new DifferenceDelegate([this] { return colour(); }, this));
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QHeaderView* header = m_table->horizontalHeader();
    header->setSectionsClickable(true);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(ClusterProfileModel::Name, QHeaderView::Stretch);

    auto* lines = new QVBoxLayout;
    lines->addWidget(m_state);
    lines->addWidget(m_values);
    lines->addWidget(m_filter);
    auto* top = new QHBoxLayout;
    top->addWidget(m_image);
    top->addLayout(lines, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(top);
    layout->addWidget(m_spectrum, 3);
    layout->addWidget(m_table, 1);

    connect(header, &QHeaderView::sectionClicked, this,
            [this](int section) { m_model->setRanked(section == ClusterProfileModel::WelchT); });
    connect(m_filter, &QLineEdit::textChanged, m_model, &ClusterProfileModel::setFilter);
    connect(m_table, &QAbstractItemView::clicked, this, [this](const QModelIndex& index) {
        emit columnChosen(index.data(ClusterProfileModel::sourceColumnRole).toInt());
    });
    setColumns({}, {}, {});
}

void ClusterProfilePanel::setColumns(const SourceInfo& source,
                                     std::span<const std::int32_t> clustered,
                                     const std::optional<ImageShape>& shape) {
    m_shape = shape;
    m_isSpectrum = !shape && isSpectrum(source);
    QStringList names;
    for (int column = 0; column < source.columns; ++column)
        names << QString::fromStdString(source.columnName(column));
    m_model->setNames(std::move(names));
    m_filter->clear();
    m_filter->setPlaceholderText(
        tr("Search %1").arg(formatCount(source.columns, "column").c_str()));
    m_spectrum->setColumns(m_isSpectrum ? source : SourceInfo(), clustered);
    m_filter->setVisible(m_model->hasManyColumns() && !m_isSpectrum);
    m_spectrum->setVisible(m_isSpectrum);
    m_image->setVisible(shape.has_value());
    emit profileChanged();
}

void ClusterProfilePanel::setKey(const ClusterKey& key) {
    m_key = key;
    if (m_isSpectrum)
        m_spectrum->setProfile(profile(), colour());
    m_table->viewport()->update();
}

const ClusterProfile& ClusterProfilePanel::profile() const {
    return m_model->profile();
}

const ClusterSpectrum* ClusterProfilePanel::spectrum() const {
    return m_isSpectrum && !profile().means.empty() ? m_spectrum : nullptr;
}

void ClusterProfilePanel::setReading() {
    m_state->setText(tr("Reading…"));
    m_isReading = true;
    emit profileChanged();
}

void ClusterProfilePanel::setProfile(ClusterProfile profile) {
    const QString subject =
        profile.cluster == ClusterProfile::selection
            ? tr("The selection")
            : tr("Cluster %1, iteration %2").arg(profile.cluster).arg(profile.iteration);
    m_state->setText(m_isWeighted ? tr("%1, unweighted").arg(subject) : subject);
    QString values = valuesCaption(profile);
    if (!profile.exempt.empty())
        values += tr("; * %1").arg(describeValues({}).c_str());
    m_values->setText(profile.means.empty() ? QString() : values);
    if (m_model->isRanked() && profile.cluster != m_model->profile().cluster)
        m_table->scrollToTop();
    if (m_shape)
        m_image->setPixmap(rowImage(profile.means, *m_shape, 64));
    m_model->setProfile(std::move(profile));
    m_isReading = false;
    setKey(m_key);
    emit profileChanged();
}

void ClusterProfilePanel::clear() {
    if (!profile().means.empty())
        setProfile({});
    m_state->clear();
}

QColor ClusterProfilePanel::colour() const {
    const int cluster = profile().cluster;
    return cluster == ClusterProfile::selection ? theme::now().accent : m_key.colour(cluster);
}

} // namespace lloydscope
