#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/Table.h"
#include "core/sources/text/Rows.h"

#include <algorithm>
#include <functional>

namespace lloydscope {
namespace {

/// Measuring cannot be cancelled, so it judges a longer file by this much of it.
constexpr std::int64_t mostBytesMeasured = 4'000'000;

std::string layoutName(const csv::Dialect& dialect) {
    return dialect.separator == '\t'          ? "TSV"
           : dialect.separator == csv::blanks ? "text table"
                                              : "CSV";
}

/// A table in text, as spreadsheets and scripts save it.
class TextFormat final : public SingleMatrixFormat {
public:
    TextFormat() : SingleMatrixFormat(/*isText=*/true) {}

    bool recognises(const std::string& /*file*/) const override { return true; }

private:
    MatrixShape measure(const std::string& file, const std::string& field,
                        const ReadOptions& reading) const override;
    std::unique_ptr<RowSource> openMeasured(SourceInfo info, const Monitor& monitor) const override;
};

MatrixShape TextFormat::measure(const std::string& file, const std::string& field,
                                const ReadOptions& reading) const {
    const csv::TableScan scan(file, "/", reading, Monitor(), mostBytesMeasured);
    MatrixShape shape{.rows = scan.rows,
                      .columns = scan.features,
                      .layout = layoutName(scan.dialect),
                      .layoutType = {LayoutType::Kind::TextTable}};
    for (const auto& [column, length] : scan.dialect.vectorLengths) {
        shape.fields.push_back(scan.dialect.fieldName(column));
        shape.columns = shape.fields.back() == field ? length : shape.columns;
    }
    if (shape.columns == 0 && !shape.fields.empty())
        shape.obstacle = {"has numbers only in vectors", "Name their column ⟦option dataset⟧."};
    shape.columns = std::max(1, shape.columns);
    if (const csv::Piece& last = scan.pieces.back(); !last.isLast) {
        shape.rows = 1 + std::int64_t(double(scan.rows) / scan.file.shareBefore(last.end));
        shape.layout += ", rows estimated";
    }
    return shape;
}

std::unique_ptr<RowSource> TextFormat::openMeasured(SourceInfo info, const Monitor& monitor) const {
    const auto rows = std::make_shared<csv::Rows>(
        csv::TableScan(info.file, info.dataset, info.reading, monitor), monitor);
    const csv::TableScan& scan = rows->scan();
    info.rows = scan.rows;
    info.layout = layoutName(scan.dialect);
    info.notes = scan.dialect.notes;
    auto table = std::make_unique<Table>(std::move(info), monitor);
    for (const csv::Column& column : scan.columns) {
        const auto reader = std::bind_front(&csv::Rows::readCells, rows, column);
        if (column.role == csv::Column::Role::RowNames)
            table->addRowNames(column.name, reader, column.isText);
        else if (column.role == csv::Column::Role::Annotation)
            table->addAnnotation(column.name, reader, column.isText);
        else if (!scan.matrix)
            table->addColumn(column.name, rows, table->info().columns);
        for (int index = 0; column.cell == scan.matrix && index < scan.features; ++index)
            table->addColumn(formatText("{}[{}]", column.name, index), rows, index);
    }
    SourceInfo& result = table->describe();
    if (scan.dialect.names.empty())
        result.columnNames.clear();
    if (scan.axis) {
        result.subject = Subject::Spectra;
        if (result.reading.featureAxis.empty()) { // Without axes, a choice among them is refused.
            result.axes = {Axis{"", "", result.rows, {}}, *scan.axis};
            result.columnAxis = 1;
        }
    }
    return table;
}

} // namespace

const FileFormat& textFileFormat() {
    static const TextFormat format;
    return format;
}

} // namespace lloydscope
