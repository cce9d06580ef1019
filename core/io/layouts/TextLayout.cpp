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
    const Dialect dialect = findDialect(file);
    Survey survey = takeSurvey(file, dialect, mostBytesMeasured, Monitor());
    MatrixShape shape{.rows = survey.rows,
                      .columns = std::max(1, chooseColumns(file, dialect, survey).features()),
                      .layout = layoutName(dialect),
                      .prominence = Prominence::Main};
    if (const Piece& last = survey.pieces.back(); !last.isLast) {
        shape.rows = 1 + std::int64_t(double(survey.rows) / file.shareBefore(last.end));
        shape.layout += ", rows estimated";
    }
    return shape;
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    TextFile file(place.file, place.reading.encoding);
    const Dialect dialect = findDialect(file);
    Survey survey = takeSurvey(file, dialect, std::numeric_limits<std::int64_t>::max(), monitor);
    const Columns columns = chooseColumns(file, dialect, survey);
    info.rows = survey.rows;
    info.layout = layoutName(dialect);
    info.notes = columns.notes;

    const auto rows = std::make_shared<Rows>(std::move(file), dialect, std::move(survey.pieces),
                                             columns, monitor);
    auto table = std::make_unique<Table>(std::move(info), monitor);
    for (const Column& column : columns.list) {
        const SourceInfo& sofar = table->info();
        const bool isFeature = column.role == Column::Role::Feature;
        const std::string name = !column.name.empty() ? column.name
                                 : isFeature ? "column " + std::to_string(sofar.columns)
                                             : "text " + std::to_string(sofar.annotations.size());
        const auto reader = [rows, column](std::int64_t first, std::int64_t count) {
            return rows->readCells(column, first, count);
        };
        if (isFeature)
            table->addColumn(name, rows, sofar.columns);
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
