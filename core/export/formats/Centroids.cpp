#include "core/export/CsvWriter.h"
#include "core/export/Formats.h"

namespace lloydscope::formats {

void writeCentroids(ExportJob& job) {
    const DatasetInfo& info = job.info();
    const Snapshot& shown = job.result().shown;
    const int columns = info.columns();
    std::vector<std::string> header{"cluster", "count"};
    for (int column = 0; column < columns; ++column)
        header.push_back(info.columnName(column));
    const ClusterNames& names = job.result().names;
    if (!names.empty())
        header.emplace_back("cluster_name");
    writeCsv(job, header, job.k(), [&](CsvLine& line, std::int64_t cluster) {
        line.addInteger(cluster);
        line.addInteger(shown.counts[cluster]);
        const auto centroid = std::span(shown.centroids).subspan(cluster * columns, columns);
        for (const double value : info.inSourceUnits(centroid))
            line.addNumber(value);
        if (!names.empty())
            line.addText(clusterName(names, int(cluster)));
    });
}

} // namespace lloydscope::formats
