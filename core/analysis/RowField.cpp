#include "core/analysis/RowField.h"

#include "core/analysis/Statistics.h"
#include "core/base/Memory.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/Quality.h"

#include <array>
#include <cmath>

namespace lloydscope {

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
    case RowField::Kind::Quality:
        return qualityTitles.at(field.index);
    case RowField::Kind::Own:
        return "My annotation";
    case RowField::Kind::Image:
        return std::array{"Image", "Centroids' colours", "Clusters over image"}.at(field.index);
    default:
        return "Row total";
    }
}

std::string fieldKey(const SourceInfo& source, RowField field) {
    if (field.kind == RowField::Kind::Image)
        return std::array{"image:", "image:centroids", "image:overlay"}.at(field.index);
    constexpr std::array kinds{
        "column:", "annotation:", "total:", "distance:", "moves:", "quality:", "own:"};
    return kinds.at(std::size_t(field.kind)) + (field.isOfSource() ? fieldName(source, field) : "");
}

std::optional<RowField> findField(const SourceInfo& source, std::span<const RowField> fields,
                                  const std::string& key) {
    for (const RowField field : key.empty() ? fields.first(0) : fields) {
        if (fieldKey(source, field) == key ||
            (field.kind == RowField::Kind::Column && !source.columnIds.empty() &&
             "column:" + source.columnIds[field.index] == key))
            return field;
    }
    return std::nullopt;
}

std::vector<RowField> fieldsOf(const Dataset& dataset, const SourceInfo& source) {
    std::vector<RowField> fields{{RowField::Kind::Distance}, {RowField::Kind::Moves}};
    if (!dataset.rowTotals.empty())
        fields.push_back({RowField::Kind::Total});
    if (!dataset.rowTotals.empty() && isOfCells(source)) {
        fields.push_back({RowField::Kind::Quality, int(QualityFigure::Detected)});
        if (QualityMeter(source).hasMito())
            fields.push_back({RowField::Kind::Quality, int(QualityFigure::Mito)});
    }
    for (int annotation = 0; annotation < std::ssize(source.annotations); ++annotation)
        fields.push_back({RowField::Kind::Annotation, annotation});
    for (int column = 0; column < source.columns; ++column)
        fields.push_back({RowField::Kind::Column, column});
    return fields;
}

bool holdsText(const SourceInfo& source, RowField field) {
    return field.kind == RowField::Kind::Own ||
           (field.kind == RowField::Kind::Annotation && source.annotations[field.index].isText);
}

Annotation readSourceField(RowSource& source, RowField field) {
    const std::int64_t rows = source.info().rows;
    return field.kind == RowField::Kind::Column ? source.readColumn(field.index, 0, rows)
                                                : source.readAnnotation(field.index, 0, rows);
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
    values = field.kind == RowField::Kind::Quality
                 ? MeasuredQuality(*source, {0, rows}, monitor).figure(QualityFigure(field.index))
                 : readSourceField(*source, field);
    dropRows(values.numbers, info.rowsLeftOut);
    dropRows(values.codes, info.rowsLeftOut);
    return values;
}

ValueSpread::ValueSpread(const Annotation& values) {
    for (std::int64_t row = 0; row < values.size(); ++row) {
        const double value = values.number(row);
        if (!std::isfinite(value))
            continue;
        minimum = count == 0 ? value : std::min(minimum, value);
        maximum = count == 0 ? value : std::max(maximum, value);
        isWhole = isWhole && value == std::floor(value);
        ++count;
    }
    for (const std::int64_t row : sampleRows(values.size(), 100'000)) {
        if (const double value = values.number(row); std::isfinite(value))
            m_sorted.push_back(value);
    }
    std::ranges::sort(m_sorted);
}

double ValueSpread::quantile(double share) const {
    return m_sorted.empty() ? minimum : m_sorted[std::lround(share * double(m_sorted.size() - 1))];
}

} // namespace lloydscope
