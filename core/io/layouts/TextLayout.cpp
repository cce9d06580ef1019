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

bool isText(const Place& /*place*/) {
    return true;
}

MatrixShape measure(const Place& place) {
    TextFile file(place.file, place.reading.encoding);
    const Dialect dialect = findDialect(file, place.reading.header);
    Survey survey = takeSurvey(file, dialect, mostBytesMeasured, Monitor());
    MatrixShape shape{.rows = survey.rows,
                      .columns = chooseColumns(file, dialect, survey).features(),
                      .layout = layoutName(dialect),
                      .prominence = Prominence::Main};
    for (const auto& [column, length] : dialect.vectorLengths) {
        shape.fields.push_back(dialect.fieldName(column));
        shape.columns = shape.fields.back() == place.field ? length : shape.columns;
    }
    if (shape.columns == 0 && !shape.fields.empty())
        shape.obstacle = {"has numbers only in vectors", "Name their column (--dataset)."};
    shape.columns = std::max(1, shape.columns);
    if (const Piece& last = survey.pieces.back(); !last.isLast) {
        shape.rows = 1 + std::int64_t(double(survey.rows) / file.shareBefore(last.end));
        shape.layout += ", rows estimated";
    }
    return shape;
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    const auto rows = std::make_shared<Rows>(place.file, place.path, place.reading, monitor);
    const Dialect& dialect = rows->dialect();
    const Columns& columns = rows->columns();
    info.rows = rows->info().rows;
    info.layout = layoutName(dialect);
    info.notes = columns.notes;
    auto table = std::make_unique<Table>(std::move(info), monitor);
    for (const Column& column : columns.list) {
        const std::string& name = column.name;
        const auto reader = [rows, column](std::int64_t first, std::int64_t count) {
            return rows->readCells(column, first, count);
        };
        if (column.cell == dialect.matrix) {
            for (int index = 0; index < rows->info().columns; ++index)
                table->addColumn(name + '[' + std::to_string(index) + ']', rows, index);
        } else if (column.role == Column::Role::Feature)
            table->addColumn(name, rows, table->info().columns);
        else if (column.role == Column::Role::RowNames)
            table->addRowNames(name, reader, column.isText);
        else
            table->addAnnotation(name, reader, column.isText);
    }
    SourceInfo& result = table->describe();
    if (dialect.names.empty())
        result.columnNames.clear();
    if (columns.axis) {
        result.subject = Subject::Spectra;
        if (result.reading.featureAxis.empty()) { // Without axes, a choice among them is refused.
            result.axes = {Axis{"", "", result.rows, {}}, *columns.axis};
            result.columnAxis = 1;
        }
    }
    return table;
}

} // namespace

/// A table in text, as spreadsheets and scripts save it.
extern constinit const Layout text{.reach = Layout::Reach::Anything,
                                   .isHdf5 = false,
                                   .recognises = isText,
                                   .measure = measure,
                                   .open = open};

} // namespace lloydscope::layouts
