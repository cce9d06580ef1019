#include "widgets/clusters/ClusterProfileModel.h"

#include "widgets/PlainText.h"
#include "widgets/Tables.h"
#include "widgets/Theme.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

/// Down to the third digit of the column's spread, however large its offset is.
QString meanText(double mean, double deviation) {
    if (!std::isfinite(mean))
        return "–";
    if (!(deviation > 0 && std::isfinite(deviation)))
        return QString::number(mean, 'g', 7);
    const double decade = std::floor(std::log10(deviation));
    if (decade >= -3 && decade <= 5 && std::abs(mean) < 1e15) {
        const int decimals = std::clamp(2 - int(decade), 0, 5);
        const bool roundsToZero = std::abs(mean) < 0.5 * std::pow(10, -decimals);
        return QString::number(roundsToZero ? 0 : mean, 'f', decimals);
    }
    const double digits = std::floor(std::log10(std::abs(mean))) - decade + 3;
    return QString::number(mean, 'g', int(std::clamp(digits, 2.0, 16.0)));
}

} // namespace

void ClusterProfileModel::setNames(QStringList names) {
    m_names = std::move(names);
    m_filter.clear();
    m_isRanked = hasManyColumns();
    setProfile({});
}

void ClusterProfileModel::setProfile(ClusterProfile profile) {
    m_profile = std::move(profile);
    m_differences.resize(m_profile.means.size());
    // A cluster that differs in nothing has short bars.
    m_largestDifference = 1;
    for (std::size_t column = 0; column < m_differences.size(); ++column) {
        const double difference =
            (m_profile.means[column] - m_profile.overall[column]) / m_profile.deviation[column];
        m_differences[column] = std::isfinite(difference) ? difference : 0;
        m_largestDifference = std::max(m_largestDifference, std::abs(m_differences[column]));
    }
    arrange();
}

void ClusterProfileModel::setFilter(const QString& text) {
    m_filter = text.trimmed();
    arrange();
}

void ClusterProfileModel::setRanked(bool isRanked) {
    m_isRanked = isRanked;
    arrange();
}

int ClusterProfileModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_order.size());
}

int ClusterProfileModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ClusterProfileModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int column = m_order[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Name)
            return m_profile.isExempt(column) ? "* " + m_names[column] : m_names[column];
        if (const double t = m_profile.t[column]; index.column() == WelchT)
            return std::abs(t) < 100 ? QString::number(t, 'f', 1) : roughNumber(t);
        return meanText((index.column() == Mean ? m_profile.means : m_profile.overall)[column],
                        m_profile.deviation[column]);
    case Qt::ToolTipRole: {
        QStringList lines{m_names[column], describeMeans(m_profile, column)};
        if (m_differences[column] != 0)
            lines << tr("Bar: %1 standard deviations").arg(m_differences[column], 0, 'f', 2);
        if (m_profile.isExempt(column))
            lines << tr("Values as in the source, since some have no logarithm");
        return plainToolTip(lines.join('\n'));
    }
    case Qt::ForegroundRole:
        return index.column() == Overall ? theme::now().faintInk : theme::now().ink;
    case Qt::TextAlignmentRole:
        return cellAlignment(index.column() != Name);
    case differenceRole:
        return m_differences[column] / m_largestDifference;
    case sourceColumnRole:
        return column;
    default:
        return {};
    }
}

QVariant ClusterProfileModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::ToolTipRole && section == WelchT)
        return tr("Welch's t against all other rows. Click to rank the columns by it.");
    return columnHeading({tr("Column"), tr("Mean"), tr("All"), m_isRanked ? tr("t ↓") : tr("t")},
                         section != Name, section, orientation, role);
}

void ClusterProfileModel::arrange() {
    std::vector<int> order = m_profile.markers();
    if (!m_isRanked)
        std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [this](int column) {
        return !m_names[column].contains(m_filter, Qt::CaseInsensitive);
    });
    // Without a reset, a view stays scrolled to where it is while the iterations go by.
    const bool resizes = order.size() != m_order.size();
    if (resizes)
        beginResetModel();
    m_order = std::move(order);
    if (resizes)
        endResetModel();
    else if (!m_order.empty())
        emit dataChanged(index(0, Name), index(rowCount() - 1, WelchT));
    // Last, since a header answers by reading cells.
    emit headerDataChanged(Qt::Horizontal, WelchT, WelchT);
}

QString subjectOf(const ClusterProfile& profile) {
    return profile.cluster == ClusterProfile::selection
               ? ClusterProfileModel::tr("the selection")
               : ClusterProfileModel::tr("cluster %1").arg(profile.cluster);
}

QString valuesCaption(const ClusterProfile& profile) {
    return ClusterProfileModel::tr("Values %1").arg(describeValues(profile.steps).c_str());
}

QString describeMeans(const ClusterProfile& profile, int column) {
    return ClusterProfileModel::tr("Mean of %1: %2\nMean of all rows: %3")
        .arg(subjectOf(profile), meanText(profile.means[column], profile.deviation[column]),
             meanText(profile.overall[column], profile.deviation[column]));
}

} // namespace lloydscope
