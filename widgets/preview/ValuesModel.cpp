#include "widgets/preview/ValuesModel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Theme.h"

#include <cmath>

namespace lloydscope {
namespace {

QString shortened(const QString& text) {
    constexpr int mostLetters = 28;
    const QString line = text.simplified();
    return line.size() > mostLetters ? line.left(mostLetters - 1) + "…" : line;
}

} // namespace

QString briefNumber(double value) {
    if (value == std::trunc(value) && std::abs(value) < 1e15)
        return QString::number(qint64(value));
    // Large values, such as map coordinates and timestamps, differ in their last digits.
    const int mostDigits = double(float(value)) == value ? 8 : 12;
    return QString::number(value, 'g', std::abs(value) < 1e5 ? 6 : mostDigits);
}

void ValuesModel::setOverview(std::shared_ptr<const Overview> overview, bool withAnnotations) {
    beginResetModel();
    if (overview != m_overview)
        m_used.assign(overview ? overview->source.columns : 0, true);
    m_overview = std::move(overview);
    m_sections.clear();
    if (m_overview) {
        const SourceInfo& source = m_overview->source;
        for (int index = 0; withAnnotations && index < std::ssize(source.annotations); ++index) {
            if (index != source.rowNames)
                m_sections.push_back({index, true});
        }
        for (int column = 0; column < source.columns; ++column)
            m_sections.push_back({column, false});
        std::ranges::stable_sort(m_sections, {}, [&](const Section& section) {
            if (!section.isAnnotation)
                return section.index;
            return source.subject == Subject::Table ? source.annotations[section.index].position
                                                    : 0;
        });
    }
    endResetModel();
}

void ValuesModel::setUsedColumns(std::vector<bool> used) {
    m_used = std::move(used);
    if (rowCount() > 0 && columnCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int ValuesModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !m_overview ? 0 : int(m_overview->headRows);
}

int ValuesModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(m_sections.size());
}

QVariant ValuesModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Section& section = m_sections[index.column()];
    const auto isMissing = [&] { return cellText(index.row(), section, false).isEmpty(); };
    switch (role) {
    case Qt::DisplayRole:
        return isMissing() ? tr("missing") : cellText(index.row(), section, false);
    case Qt::ToolTipRole:
        return isMissing() ? QVariant() : plainToolTip(cellText(index.row(), section, true));
    case Qt::TextAlignmentRole:
        return int((isText(section) ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    case Qt::ForegroundRole:
        if (section.isAnnotation)
            return isMissing() ? theme::now().disabledInk : theme::now().faintInk;
        if (!m_used[section.index])
            return theme::now().disabledInk;
        return isMissing() ? theme::now().errorInk : theme::now().ink;
    case Qt::BackgroundRole:
        return section.isAnnotation ? theme::now().panel : QVariant();
    default:
        return {};
    }
}

QVariant ValuesModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isRow = orientation == Qt::Vertical;
    if (section < 0 || section >= (isRow ? rowCount() : columnCount()))
        return {};
    if (role == Qt::TextAlignmentRole) {
        const bool isLeft = isRow || isText(m_sections[section]);
        return int((isLeft ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    }
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
        return {};

    const SourceInfo& source = m_overview->source;
    QString name;
    QString remark;
    if (isRow) {
        name = rowName(section);
    } else if (const Section& shown = m_sections[section]; shown.isAnnotation) {
        name = QString::fromStdString(source.annotations[shown.index].name);
        remark = tr("\nAn annotation: it can choose and colour rows, but is not clustered.");
    } else {
        name = QString::fromStdString(source.columnName(shown.index));
    }
    return role == Qt::DisplayRole ? shortened(name) : plainToolTip(name + remark);
}

bool ValuesModel::isText(const Section& section) const {
    return section.isAnnotation && m_overview->source.annotations[section.index].isText;
}

QString ValuesModel::cellText(int row, const Section& section, bool inFull) const {
    if (section.isAnnotation) {
        const Annotation& annotation = m_overview->headAnnotations[section.index];
        if (annotation.isFloat() && !inFull && !annotation.isMissing(row))
            return briefNumber(annotation.number(row));
        const QString text = QString::fromStdString(annotation.text(row));
        return inFull ? text : shortened(text);
    }
    const double value =
        m_overview->head[std::size_t(row) * m_overview->source.columns + section.index];
    if (std::isnan(value))
        return {};
    return inFull ? QString::fromStdString(formatNumber(value)) : briefNumber(value);
}

QString ValuesModel::rowName(int row) const {
    const SourceInfo& source = m_overview->source;
    if (source.rowNames)
        return QString::fromStdString(m_overview->headAnnotations[*source.rowNames].text(row));
    if (source.axes.size() < 3)
        return QString::number(row);
    QStringList place;
    std::int64_t rest = row;
    for (int axis = int(source.axes.size()) - 1; axis >= 0; --axis) {
        if (axis == source.columnAxis)
            continue;
        place.prepend(QString::number(rest % source.axes[axis].length));
        rest /= source.axes[axis].length;
    }
    return place.join(", ");
}

} // namespace lloydscope
