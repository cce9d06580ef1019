#include "core/export/Naming.h"

#include "core/analysis/PixelGrid.h"
#include "core/data/Error.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>

namespace lloydscope {

std::string extensionOf(const std::string& file) {
    const std::size_t dot = file.find_last_of("./");
    std::string extension = dot != file.npos && file[dot] == '.' ? file.substr(dot) : "";
    for (char& letter : extension)
        letter = char(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

std::string freeName(const std::string& name, const NameTest& isTaken) {
    std::string candidate = name;
    for (int number = 2; isTaken(candidate); ++number)
        candidate = name + '_' + std::to_string(number);
    return candidate;
}

std::string labelColumnName(const ExportRequest& request, const NameTest& isTaken) {
    if (request.column.empty())
        return freeName("cluster", isTaken);
    if (isTaken(request.column)) {
        throw Error("The source has a column '" + request.column +
                    "' already. Give the new one another name (--label-column).");
    }
    return request.column;
}

std::vector<std::string> distinctNames(const ClusterNames& names, int k) {
    std::vector<std::string> all(k);
    std::unordered_map<std::string, int> uses;
    for (int cluster = 0; cluster < k; ++cluster)
        ++uses[all[cluster] = clusterName(names, cluster)];
    for (const auto& [cluster, name] : names) {
        if (uses[name] > 1) {
            all[cluster] = freeName(name + " (" + std::to_string(cluster) + ')',
                                    [&](const std::string& text) { return uses.contains(text); });
            uses[all[cluster]] = 1;
        }
    }
    return all;
}

bool hasColumn(const SourceInfo& source, const std::string& name) {
    return std::ranges::count(source.annotations, name, &AnnotationInfo::name) > 0 ||
           (source.subject != Subject::Cells && std::ranges::count(source.columnNames, name) > 0);
}

std::vector<GridColumn> gridColumns(const SourceInfo& source) {
    std::vector<GridColumn> columns;
    std::int64_t stride = source.rows;
    for (const Axis& axis : source.grid()) {
        const int index = int(columns.size());
        const int number = index < source.columnAxis ? index : index + 1;
        stride /= axis.length;
        columns.push_back({axisHeading(axis, "axis " + std::to_string(number)), axis, stride});
    }
    return columns;
}

} // namespace lloydscope
