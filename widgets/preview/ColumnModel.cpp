#include "widgets/preview/ColumnModel.h"

#include "core/base/Text.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <algorithm>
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

ColumnModel::ColumnModel(QObject* parent)
    : TableModel(parent, {{tr("Name")},
                          {tr("Variance"), Qt::AlignRight,
                           tr("The share of the ticked columns' variance, before preparation.")},
                          {tr("Missing"), Qt::AlignRight}}) {}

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

QVariant ColumnModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::CheckStateRole && index.column() == Name)
        return isUsed(m_listed[index.row()]) ? Qt::Checked : Qt::Unchecked;
    return TableModel::data(index, role);
}

bool ColumnModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable))
        return false;
    m_ticked[m_listed[index.row()]] = value.toInt() == Qt::Checked;
    reportTicks();
    return true;
}

Qt::ItemFlags ColumnModel::flags(const QModelIndex& index) const {
    return TableModel::flags(index).setFlag(
        Qt::ItemIsUserCheckable, index.column() == Name && canBeUsed(m_listed[index.row()]));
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

TableModel::Cell ColumnModel::cell(int row, int column) const {
    const int source = m_listed[row];
    const ColumnSummary& summary = m_overview->columns[source];
    const theme::Colours& colours = theme::now();
    Cell shown{.ink = !isUsed(source)     ? colours.disabledInk
                      : column == Missing ? colours.errorInk
                                          : colours.ink};
    if (column == Name) {
        shown.text =
            summary.isIdentifier ? tr("%1 (identifier)").arg(m_names[source]) : m_names[source];
    } else if (column == Share) {
        shown.text = percentage(share(source));
        shown.bar = {isUsed(source) ? share(source) : 0, colours.accent};
    } else if (summary.missing > 0) {
        shown.text = percentage(double(summary.missing) / double(m_overview->rowsSeen));
    }
    return shown;
}

QString ColumnModel::toolTip(int row, int /*column*/) const {
    const int column = m_listed[row];
    const ColumnSummary& summary = m_overview->columns[column];
    QStringList lines{m_names[column]};
    if (const std::vector<std::string>& ids = m_overview->source.columnIds; !ids.empty())
        lines << QString::fromStdString(ids[column]);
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
        const std::vector<std::string>& ids = m_overview->source.columnIds;
        if (m_names[column].contains(m_search, Qt::CaseInsensitive) ||
            (!ids.empty() && m_search.size() > 5 &&
             ids[column].starts_with(m_search.toStdString())))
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
    reportCells();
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
