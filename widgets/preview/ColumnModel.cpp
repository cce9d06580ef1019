#include "widgets/preview/ColumnModel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"
#include "widgets/preview/ValuesModel.h"

#include <cmath>

namespace lloydscope {
namespace {

QString percentage(double share) {
    if (share <= 0 || share >= 1)
        return share <= 0 ? "0 %" : "100 %";
    if (share < 0.001 || share > 0.999)
        return share < 0.001 ? "<0.1 %" : ">99.9 %";
    return QString::number(100 * share, 'f', 1) + " %";
}

/// Values beyond 1e154 have a variance that overflows.
double varianceOf(const ColumnSummary& summary) {
    return std::isfinite(summary.variance) ? summary.variance : 1e300;
}

void markOnly(std::vector<bool>& marks, std::span<const std::int32_t> columns) {
    marks.assign(marks.size(), false);
    for (const std::int32_t column : columns)
        marks[column] = true;
}

} // namespace

void ColumnModel::setOverview(std::shared_ptr<const Overview> overview) {
    beginResetModel();
    m_overview = std::move(overview);
    m_names.clear();
    m_listed.clear();
    for (int column = 0; m_overview && column < m_overview->source.columns; ++column)
        m_names << QString::fromStdString(m_overview->source.columnName(column));
    m_ticked.assign(m_names.size(), true);
    m_inRange = m_ticked;
    m_weightColumn.reset();
    endResetModel();
    recount();
    list();
}

void ColumnModel::setTicked(std::span<const std::int32_t> columns) {
    markOnly(m_ticked, columns);
    recount();
}

void ColumnModel::setInRange(std::span<const std::int32_t> columns) {
    markOnly(m_inRange, columns);
    recount();
}

void ColumnModel::setWeightColumn(std::optional<int> column) {
    m_weightColumn = column;
    recount();
}

void ColumnModel::search(const QString& text) {
    m_search = text.trimmed();
    list();
}

void ColumnModel::tickListed(bool ticked) {
    for (const int column : m_listed)
        m_ticked[column] = ticked;
    reportTicks();
}

std::vector<bool> ColumnModel::usedColumns() const {
    std::vector<bool> used(m_names.size());
    for (int column = 0; column < m_names.size(); ++column)
        used[column] = isUsed(column);
    return used;
}

int ColumnModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_listed.size());
}

int ColumnModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ColumnModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const int column = sourceColumn(index);
    const ColumnSummary& summary = m_overview->columns[column];
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Name)
            return summary.isIdentifier ? tr("%1 (identifier)").arg(m_names[column])
                                        : m_names[column];
        if (index.column() == Share)
            return percentage(share(column));
        return summary.missing == 0
                   ? QString()
                   : percentage(double(summary.missing) / double(m_overview->rowsSeen));
    case Qt::CheckStateRole:
        return index.column() == Name ? QVariant(isUsed(column) ? Qt::Checked : Qt::Unchecked)
                                      : QVariant();
    case Qt::ToolTipRole:
        return plainToolTip(description(column));
    case Qt::TextAlignmentRole:
        return int((index.column() == Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    case Qt::ForegroundRole:
        if (!isUsed(column))
            return theme::now().disabledInk;
        return index.column() == Missing ? theme::now().errorInk : theme::now().ink;
    case shareRole:
        return isUsed(column) ? share(column) : 0.0;
    default:
        return {};
    }
}

bool ColumnModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable))
        return false;
    m_ticked[sourceColumn(index)] = value.toInt() == Qt::Checked;
    reportTicks();
    return true;
}

QVariant ColumnModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    if (role == Qt::TextAlignmentRole)
        return int((section == Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole && section == Share)
        return tr("The share of the ticked columns' variance, before preparation.");
    if (role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Name"), tr("Variance"), tr("Missing")}.value(section);
}

Qt::ItemFlags ColumnModel::flags(const QModelIndex& index) const {
    if (!index.isValid())
        return {};
    const Qt::ItemFlags plain = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
    return index.column() == Name && canBeUsed(sourceColumn(index))
               ? plain | Qt::ItemIsUserCheckable
               : plain;
}

void ColumnModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_sortOrder = order;
    list();
}

/// For a column that is not used, the share that it would have.
double ColumnModel::share(int column) const {
    const double variance = varianceOf(m_overview->columns[column]);
    return variance > 0 ? variance / (m_usedVariance + (isUsed(column) ? 0 : variance)) : 0;
}

QString ColumnModel::description(int column) const {
    const ColumnSummary& summary = m_overview->columns[column];
    QStringList lines{m_names[column]};
    if (summary.missing < m_overview->rowsSeen) {
        lines << tr("From %1 to %2, mean %3.")
                     .arg(briefNumber(summary.minimum), briefNumber(summary.maximum),
                          briefNumber(summary.mean));
    }
    if (summary.missing > 0) {
        lines << QString::fromStdString("Missing in " + formatCount(summary.missing) + " of " +
                                        formatCount(m_overview->rowsSeen, "row") + " seen.");
    }
    if (summary.isIdentifier)
        lines << tr("It seems to number or identify the rows, and to measure nothing.");
    if (column == m_weightColumn)
        lines << tr("It holds the rows' weights, and so is not clustered.");
    else if (!m_inRange[column])
        lines << tr("It lies outside the range.");
    else if (!m_ticked[column])
        lines << tr("Ticked, it would hold %1 of the variance.").arg(percentage(share(column)));
    return lines.join('\n');
}

void ColumnModel::list() {
    beginResetModel();
    m_listed.clear();
    for (int column = 0; column < m_names.size(); ++column) {
        if (m_names[column].contains(m_search, Qt::CaseInsensitive))
            m_listed.push_back(column);
    }
    // The first click on a heading asks for the ascending order, and should bring the largest.
    const auto precedes = [this](int one, int other) {
        const std::vector<ColumnSummary>& columns = m_overview->columns;
        if (m_sortColumn == Name)
            return m_names[one].compare(m_names[other], Qt::CaseInsensitive) < 0;
        if (m_sortColumn == Share)
            return varianceOf(columns[one]) > varianceOf(columns[other]);
        return columns[one].missing > columns[other].missing;
    };
    if (m_sortColumn >= 0) {
        std::ranges::stable_sort(m_listed, precedes);
        if (m_sortOrder == Qt::DescendingOrder)
            std::ranges::reverse(m_listed);
    }
    endResetModel();
}

void ColumnModel::recount() {
    m_usedVariance = 0;
    for (int column = 0; column < m_names.size(); ++column)
        m_usedVariance += isUsed(column) ? varianceOf(m_overview->columns[column]) : 0;
    if (!m_listed.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    emit usedColumnsChanged();
}

void ColumnModel::reportTicks() {
    recount();
    std::vector<std::int32_t> ticked;
    for (int column = 0; column < m_names.size(); ++column) {
        if (m_ticked[column])
            ticked.push_back(column);
    }
    emit ticksEdited(ticked);
}

} // namespace lloydscope
