#include "core/export/Markers.h"

#include "core/export/CsvWriter.h"

namespace lloydscope {

std::string markersAsCsv(const ClusterProfile& profile, const SourceInfo& source) {
    CsvLine line(',');
    for (const char* heading : {"column", "welch_t", "mean", "mean_of_others", "values"})
        line.addText(heading);
    line.end();
    for (const int column : profile.markers()) {
        line.addText(source.columnName(column));
        for (const auto* values : {&profile.t, &profile.means, &profile.rest})
            line.addNumber((*values)[column]);
        line.addText(describeValues(profile.isExempt(column) ? "" : profile.steps));
        line.end();
    }
    return line.text();
}

} // namespace lloydscope
