#include "core/analysis/PixelGrid.h"
#include "core/export/CsvWriter.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"

namespace lloydscope::formats {

// A line per column of the source: that is how spectra are plotted, and a spreadsheet has no room
// for 30,000 genes side by side.
void writeMeans(ExportJob& job) {
    job.fetchAllMeans();
    const std::vector<double>& means = job.details().means;
    const SourceInfo& source = job.info().source;
    const Axis* axis = source.spectralAxis();
    const bool hasValues = axis != nullptr && !axis->values.empty();
    const bool hasNames = !source.columnNames.empty();

    std::vector<std::string> header;
    if (hasNames)
        header.emplace_back("column");
    if (hasValues || !hasNames)
        header.push_back(axis != nullptr ? axisHeading(*axis, hasValues ? "axis" : "column")
                                         : "column");
    for (int cluster = 0; cluster < job.k(); ++cluster)
        header.push_back("cluster " + std::to_string(cluster));
    for (const auto& [cluster, name] : job.result().names)
        header[header.size() - job.k() + cluster] += ": " + name;

    writeCsv(job, header, source.columns, [&](CsvLine& line, std::int64_t column) {
        if (hasNames)
            line.addText(source.columnNames[column]);
        if (hasValues)
            line.addNumber(axis->values[column]);
        else if (!hasNames)
            line.addInteger(column);
        for (std::int64_t cluster = 0; cluster < job.k(); ++cluster)
            line.addNumber(means[cluster * source.columns + column]);
    });
}

} // namespace lloydscope::formats
