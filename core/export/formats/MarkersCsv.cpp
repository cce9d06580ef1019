#include "core/base/Text.h"
#include "core/export/Csv.h"
#include "core/export/ExportJob.h"
#include "core/matrix/Quality.h"

namespace lloydscope::formats {
namespace {

void writeMarkers(ExportJob& job) {
    const auto [table, source] = job.markers();
    const std::vector<std::string> names = uniqueGeneNames(source);
    std::vector<int> clusters;
    for (int cluster = 0; cluster < std::ssize(table.groups); ++cluster) {
        if (!table.groups[cluster].ranking.empty())
            clusters.push_back(cluster);
    }
    const auto fill = [&](CsvText& csv, std::int64_t line) {
        const int cluster = clusters[line / source.columns];
        const int column = table.groups[cluster].ranking[line % source.columns];
        const Marker& marker = table.groups[cluster].byColumn[column];
        if (const MatrixGroups* tested = job.testedGroups())
            csv.addText(tested->groups[cluster].name);
        else
            csv.addInteger(cluster);
        csv.addText(names[column]);
        for (const float figure :
             {marker.score, marker.log2FoldChange, marker.share, marker.shareOfOthers})
            csv.addNumber(figure);
        // Further digits would depend on the C library.
        for (const double p : {marker.p, marker.adjustedP})
            csv.addText(formatText("{:.6g}", p), true);
    };
    writeCsv(job,
             {"cluster", "column", "score", "log2_fold_change", "share", "share_of_others", "p",
              "adjusted_p"},
             std::ssize(clusters) * source.columns, fill);
}

} // namespace

ExportFormat markersFormat() {
    return {.name = "markers",
            .label = "Markers (CSV)",
            .help = "The columns that set each cluster apart, best first.",
            .extensions = {".csv", ".tsv"},
            .showsNames = false,
            .write = writeMarkers};
}

} // namespace lloydscope::formats
