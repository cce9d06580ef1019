#include "widgets/clusters/ClusterModel.h"

#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Sorting by the nearest cluster compares every centroid with every other.
constexpr int mostSortedByNearest = 20'000;

QString percent(double share) {
    if (share > 0 && share < 0.0005)
        return "<0.1 %";
    return QString::number(100 * share, 'f', 1) + " %";
}

} // namespace

ClusterModel::ClusterModel(QObject* parent)
    : TableModel(
          parent,
          {{tr("Cluster"), Qt::AlignLeft, tr("Its number and name")},
           {tr("Rows"), Qt::AlignRight, tr("How many rows it has")},
           {tr("Share"), Qt::AlignRight, tr("Its share of all rows, by their number")},
           {tr("Selected"), Qt::AlignRight, tr("How many of its rows are selected")},
           {tr("Inertia"), Qt::AlignRight,
            tr("The sum of its rows' squared distances to its centroid, times any weights")},
           {tr("Radius"), Qt::AlignRight, tr("The greatest distance of its rows to its centroid")},
           {tr("Nearest"), Qt::AlignRight,
            tr("The cluster with the nearest centroid; up to K = %1, sorts by that distance")
                .arg(countText(mostSortedByNearest))}}) {
    m_asking.setSingleShot(true);
    connect(&m_asking, &QTimer::timeout, this, &ClusterModel::askForNearest);
    connect(this, &TableModel::nameEdited, this,
            [this](int row, const QString& name) { emit renamed(m_order[row], name); });
}

void ClusterModel::setCounts(std::span<const std::int64_t> counts) {
    const bool resizes = counts.size() != m_counts.size();
    if (resizes) {
        beginResetModel();
        m_order.resize(counts.size());
        std::iota(m_order.begin(), m_order.end(), 0);
        m_spreads = {};
        m_nearest.assign(counts.size(), {});
        m_selected.clear();
        if (m_sortColumn == Nearest && std::ssize(counts) > mostSortedByNearest)
            m_sortColumn = Cluster;
    }
    m_counts.assign(counts.begin(), counts.end());
    m_areSpreadsCurrent = false;
    m_isNearestCurrent.assign(counts.size(), false);
    m_nearestShown.clear();
    if (!counts.empty()) {
        m_total = std::max(1.0, double(std::reduce(counts.begin(), counts.end())));
        m_largest = std::max(1.0, double(std::ranges::max(counts)));
    }
    if (resizes)
        endResetModel();
    if (resizes || m_sortColumn == Rows || m_sortColumn == Share)
        reorder();
    if (m_sortColumn == Nearest)
        m_asking.start();
    reportCells(Rows);
}

void ClusterModel::setKey(const ClusterKey& key) {
    m_key = key;
    reportCells();
}

void ClusterModel::setSpreads(ClusterSpreads spreads) {
    m_spreads = std::move(spreads);
    m_areSpreadsCurrent = true;
    refresh(Inertia, Radius);
}

void ClusterModel::setNearest(std::span<const int> clusters, std::span<const Neighbour> nearest) {
    for (std::size_t index = 0; index < clusters.size(); ++index) {
        m_nearest[clusters[index]] = nearest[index];
        m_isNearestCurrent[clusters[index]] = true;
    }
    refresh(Nearest, Nearest);
}

void ClusterModel::setSelected(std::vector<std::int64_t> counts) {
    m_selected = std::move(counts);
    refresh(Selected, Selected);
}

int ClusterModel::rowOf(int cluster) const {
    return int(std::ranges::find(m_order, cluster) - m_order.begin());
}

TableModel::Heading ClusterModel::heading(int column) const {
    Heading shown = TableModel::heading(column);
    const bool rises = m_sortOrder == Qt::AscendingOrder;
    if (column == m_sortColumn && !(column == Cluster && rises))
        shown.text += rises ? " ↑" : " ↓";
    return shown;
}

TableModel::Cell ClusterModel::cell(int row, int column) const {
    const int cluster = m_order[row];
    const bool isOutdated = column == Nearest ? !m_isNearestCurrent[cluster]
                                              : column >= Inertia && !m_areSpreadsCurrent;
    if (column == Nearest && isOutdated && std::ranges::count(m_nearestShown, cluster) == 0) {
        m_nearestShown.push_back(cluster);
        m_asking.start();
    }
    Cell shown{text(cluster, column), isOutdated ? theme::now().disabledInk : QColor()};
    if (column == Cluster)
        shown.decoration = m_key.colour(cluster);
    if (column == Cluster && !m_key.names.contains(cluster) && m_key.keywords.contains(cluster))
        shown.ink = theme::now().faintInk;
    if (column == Share)
        shown.bar = {double(m_counts[cluster]) / m_largest, m_key.colour(cluster)};
    return shown;
}

QString ClusterModel::toolTip(int row, int column) const {
    const int cluster = m_order[row];
    if (const Neighbour& near = m_nearest[cluster]; column == Nearest && near.index >= 0)
        return tr("%1, at a distance of %2")
            .arg(m_key.title(int(near.index)), roughNumber(near.distance));
    return m_key.title(cluster) +
           (m_isEditable ? tr("\nDouble-click to name it. Ctrl-click to select several.") : "");
}

std::optional<QString> ClusterModel::editableName(int row) const {
    if (!m_isEditable)
        return std::nullopt;
    const ClusterNames& names = m_key.namesFor(m_order[row]);
    const auto name = names.find(m_order[row]);
    return name == names.end() ? QString() : QString::fromStdString(name->second);
}

void ClusterModel::sort(int column, Qt::SortOrder order) {
    if (column == Nearest && rowCount() > mostSortedByNearest)
        return;
    m_sortColumn = column;
    m_sortOrder = order;
    reorder();
    m_asking.start();
    emit headerDataChanged(Qt::Horizontal, Cluster, Nearest);
}

double ClusterModel::number(int cluster, int column) const {
    const auto of = [cluster](const auto& values) {
        return cluster < std::ssize(values) ? double(values[cluster]) : unknown;
    };
    switch (column) {
    case Rows:
    case Share:
        return of(m_counts);
    case Selected:
        return of(m_selected);
    case Inertia:
        return of(m_spreads.inertia);
    case Radius:
        return of(m_spreads.radius);
    case Nearest:
        return m_nearest[cluster].index < 0 ? unknown : m_nearest[cluster].distance;
    default:
        return cluster;
    }
}

QString ClusterModel::text(int cluster, int column) const {
    const double value = number(cluster, column);
    if (column == Cluster)
        return m_key.label(cluster);
    if (std::isnan(value) || column == Inertia || column == Radius)
        return roughNumber(value);
    if (column == Nearest)
        return QString::number(m_nearest[cluster].index);
    return column == Share ? percent(value / m_total) : countText(std::int64_t(value));
}

void ClusterModel::refresh(int firstColumn, int lastColumn) {
    if (m_sortColumn >= firstColumn && m_sortColumn <= lastColumn)
        reorder();
    reportCells(firstColumn);
}

void ClusterModel::reorder() {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList before = persistentIndexList();
    std::vector<double> values(m_order.size());
    for (int cluster = 0; cluster < std::ssize(values); ++cluster)
        values[cluster] = number(cluster, m_sortColumn);
    const std::vector<int> earlier =
        std::exchange(m_order, ranking(values, m_sortOrder == Qt::DescendingOrder));
    for (const QModelIndex& old : before)
        changePersistentIndex(old, index(rowOf(earlier[old.row()]), old.column()));
    emit layoutChanged({}, VerticalSortHint);
}

void ClusterModel::askForNearest() {
    // Those that have been scrolled past are of no more interest.
    constexpr std::ptrdiff_t screenful = 100;
    if (std::ssize(m_nearestShown) > screenful)
        m_nearestShown.erase(m_nearestShown.begin(), m_nearestShown.end() - screenful);
    std::vector<int> wanted = m_sortColumn == Nearest ? m_order : m_nearestShown;
    std::erase_if(wanted, [this](int cluster) { return m_isNearestCurrent[cluster]; });
    if (!wanted.empty())
        emit nearestWanted(wanted);
}

} // namespace lloydscope
