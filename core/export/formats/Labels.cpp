#include "core/export/CsvWriter.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"

namespace lloydscope::formats {

void writeLabels(ExportJob& job) {
    job.tryRowNames();
    job.tryDistances();
    const std::optional<Annotation>& names = job.details().rowNames;
    const std::vector<double>& distances = job.details().distances;
    const std::vector<std::int32_t>& labels = job.labels();
    const std::vector<GridColumn> grid = gridColumns(job.info().source);

    std::vector<std::string> header{names ? "name" : "row", "label", "distance"};
    if (names)
        header.emplace_back("row"); // Names need not be unique.
    for (const GridColumn& column : grid)
        header.push_back(column.title);

    std::int64_t kept = 0;
    writeCsv(job, header, std::ssize(labels), [&](CsvLine& line, std::int64_t row) {
        if (names)
            line.addValue(*names, row);
        else
            line.addInteger(row);
        line.addInteger(labels[row]);
        if (labels[row] >= 0 && !distances.empty())
            line.addNumber(distances[kept++]);
        else
            line.addEmpty();
        if (names)
            line.addInteger(row);
        for (const GridColumn& column : grid)
            line.addNumber(column.at(row));
    });
}

} // namespace lloydscope::formats
