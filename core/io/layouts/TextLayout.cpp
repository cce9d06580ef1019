#include "core/io/Layout.h"
#include "core/io/Table.h"
#include "core/io/csv/Rows.h"

namespace lloydscope::layouts {
namespace {

using namespace csv;

/// Measuring cannot be cancelled, so it judges a longer file by this much of it.
constexpr std::int64_t mostBytesMeasured = 4'000'000;

std::string layoutName(const Dialect& dialect) {
    return dialect.separator == '\t' ? "TSV" : dialect.separator == blanks ? "text table" : "CSV";
}

MatrixShape measure(const Place& place) {
    const Survey survey(place.file, "/", place.reading, Monitor(), mostBytesMeasured);
    MatrixShape shape{
        survey.rows, survey.features, {}, layoutName(survey.dialect), Prominence::Main};
    for (const auto& [column, length] : survey.dialect.vectorLengths) {
        shape.fields.push_back(survey.dialect.fieldName(column));
        shape.columns = shape.fields.back() == place.field ? length : shape.columns;
    }
    if (shape.columns == 0 && !shape.fields.empty())
        shape.obstacle = {"has numbers only in vectors", "Name their column (--dataset)."};
    shape.columns = std::max(1, shape.columns);
    if (const Piece& last = survey.pieces.back(); !last.isLast) {
        shape.rows = 1 + std::int64_t(double(survey.rows) / survey.file.shareBefore(last.end));
        shape.layout += ", rows estimated";
    }
    return shape;
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    const auto rows =
        std::make_shared<Rows>(Survey(place.file, place.path, place.reading, monitor), monitor);
    const Survey& survey = rows->survey();
    info.rows = survey.rows;
    info.layout = layoutName(survey.dialect);
    info.notes = survey.dialect.notes;
    auto table = std::make_unique<Table>(std::move(info), monitor);
    for (const csv::Column& column : survey.columns) {
        const auto reader = std::bind_front(&Rows::readCells, rows, column);
        if (column.role == csv::Column::Role::RowNames)
            table->addRowNames(column.name, reader, column.isText);
        else if (column.role == csv::Column::Role::Annotation)
            table->addAnnotation(column.name, reader, column.isText);
        else if (!survey.matrix)
            table->addColumn(column.name, rows, table->info().columns);
        for (int index = 0; column.cell == survey.matrix && index < survey.features; ++index)
            table->addColumn(formatText("{}[{}]", column.name, index), rows, index);
    }
    SourceInfo& result = table->describe();
    if (survey.dialect.names.empty())
        result.columnNames.clear();
    if (survey.axis) {
        result.subject = Subject::Spectra;
        if (result.reading.featureAxis.empty()) { // Without axes, a choice among them is refused.
            result.axes = {Axis{"", "", result.rows, {}}, *survey.axis};
            result.columnAxis = 1;
        }
    }
    return table;
}

} // namespace

/// A table in text, as spreadsheets and scripts save it.
extern constinit const Layout text{.reach = Layout::Reach::Anything,
                                   .isHdf5 = false,
                                   .recognises = [](const Place&) { return true; },
                                   .measure = measure,
                                   .open = open};

} // namespace lloydscope::layouts
