#include "core/analysis/RowField.h"

#include "core/analysis/MoveFacts.h"
#include "core/analysis/RowDistances.h"
#include "core/data/Memory.h"
#include "core/data/RowsLeftOut.h"

#include <array>
#include <cmath>

namespace lloydscope {
namespace {

template <typename T>
void dropRows(std::vector<T>& values, std::span<const std::int64_t> leftOut) {
    LeftOutCursor cursor(leftOut);
    std::int64_t kept = 0;
    for (std::int64_t row = 0; row < std::ssize(values); ++row) {
        if (!cursor.skips(row))
            values[kept++] = values[row];
    }
    values.resize(kept);
}

} // namespace

std::string fieldName(const SourceInfo& source, RowField field) {
    switch (field.kind) {
    case RowField::Kind::Column:
        return source.columnName(field.index);
    case RowField::Kind::Annotation:
        return source.annotations[field.index].name;
    case RowField::Kind::Distance:
        return "Distance to centroid";
    case RowField::Kind::Moves:
        return "Times moved";
    default:
        return "Row total";
    }
}

std::string fieldKey(const SourceInfo& source, RowField field) {
    constexpr std::array kinds{"column:", "annotation:", "total:", "distance:", "moves:"};
    return kinds.at(std::size_t(field.kind)) + (field.isOfSource() ? fieldName(source, field) : "");
}

std::optional<RowField> findField(const SourceInfo& source, std::span<const RowField> fields,
                                  const std::string& key) {
    for (const RowField field : key.empty() ? fields.first(0) : fields) {
        if (fieldKey(source, field) == key)
            return field;
    }
    return std::nullopt;
}

std::vector<RowField> fieldsOf(const Dataset& dataset, const SourceInfo& source) {
    std::vector<RowField> fields{{RowField::Kind::Distance}, {RowField::Kind::Moves}};
    if (!dataset.rowTotals.empty())
        fields.push_back({RowField::Kind::Total});
    for (int annotation = 0; annotation < std::ssize(source.annotations); ++annotation)
        fields.push_back({RowField::Kind::Annotation, annotation});
    for (int column = 0; column < source.columns; ++column)
        fields.push_back({RowField::Kind::Column, column});
    return fields;
}

bool holdsText(const SourceInfo& source, RowField field) {
    return field.kind == RowField::Kind::Annotation && source.annotations[field.index].isText;
}

Annotation readField(const Dataset& dataset, RowSource* source, const Moment& moment,
                     RowField field, Monitor& monitor) {
    const DatasetInfo& info = dataset.info;
    const std::int64_t rows = info.source.rows;
    requireMemory(double(rows) * sizeof(double),
                  "Reading '" + fieldName(source ? source->info() : info.source, field) + "'");
    if (field.kind == RowField::Kind::Moves)
        return countMoves(moment, info.rows(), monitor);
    Annotation values;
    if (field.kind == RowField::Kind::Distance) {
        const auto shown = moment.snapshot(monitor);
        values.numbers = shown->k() == 0 ? std::vector(info.rows(), std::nan(""))
                                         : rowDistances(dataset.matrix.view(), shown->labels,
                                                        shown->centroids, monitor);
        return values;
    }
    if (field.kind == RowField::Kind::Total) {
        values.numbers.assign(dataset.rowTotals.begin(), dataset.rowTotals.end());
        return values;
    }
    values = field.kind == RowField::Kind::Column ? source->readColumn(field.index, 0, rows)
                                                  : source->readAnnotation(field.index, 0, rows);
    dropRows(values.numbers, info.rowsLeftOut);
    dropRows(values.codes, info.rowsLeftOut);
    return values;
}

} // namespace lloydscope
