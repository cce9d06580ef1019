#include "core/data/RowsLeftOut.h"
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

    const ClusterNames& clusters = job.result().names;
    if (!clusters.empty())
        header.emplace_back("cluster_name");

    const bool isWhole = !job.request().selection;
    const std::vector<std::int64_t> selected = job.selectedRows();
    const std::vector<std::int64_t>& leftOut = job.info().rowsLeftOut;
    const std::int64_t lines = isWhole ? std::ssize(labels) : std::ssize(selected);
    writeCsv(job, header, lines, [&](CsvLine& line, std::int64_t index) {
        const std::int64_t row = isWhole ? index : selected[index];
        if (names)
            line.addValue(*names, row);
        else
            line.addInteger(row);
        line.addInteger(labels[row]);
        if (labels[row] >= 0 && !distances.empty())
            line.addNumber(distances[matrixRowOf(row, leftOut)]);
        else
            line.addEmpty();
        if (names)
            line.addInteger(row);
        for (const GridColumn& column : grid)
            line.addNumber(column.at(row));
        if (!clusters.empty())
            line.addText(clusterName(clusters, labels[row]));
    });
}

} // namespace lloydscope::formats
