#include "core/export/CrossTableCsv.h"

#include "core/export/CsvWriter.h"

namespace lloydscope {

std::string crossTableAsCsv(const CrossTable& table, const ClusterNames& firstNames,
                            const ClusterNames& secondNames, char separator) {
    CsvLine line(separator);
    for (const char* heading : {"first", "second", "rows", "first_name", "second_name"})
        line.addText(heading);
    line.end();
    for (const auto& [first, second, rows] : table.cells) {
        line.addInteger(first);
        line.addInteger(second);
        line.addInteger(rows);
        line.addText(clusterName(firstNames, first));
        line.addText(clusterName(secondNames, second));
        line.end();
    }
    return line.text();
}

} // namespace lloydscope
