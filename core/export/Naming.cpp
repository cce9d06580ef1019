#include "core/export/Naming.h"

#include "core/data/Error.h"

#include <algorithm>
#include <cctype>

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
                    "' already. Give the new one another name (--column).");
    }
    return request.column;
}

bool hasColumn(const SourceInfo& source, const std::string& name) {
    return std::ranges::count(source.annotations, name, &AnnotationInfo::name) > 0 ||
           (source.subject != Subject::Cells && std::ranges::count(source.columnNames, name) > 0);
}

std::string axisTitle(const Axis& axis, const std::string& fallback) {
    const std::string& name = axis.name.empty() ? fallback : axis.name;
    return axis.unit.empty() || axis.values.empty() ? name : name + " (" + axis.unit + ')';
}

std::vector<GridColumn> gridColumns(const SourceInfo& source) {
    std::vector<GridColumn> columns;
    std::int64_t stride = source.rows;
    for (const Axis& axis : source.grid()) {
        const int index = int(columns.size());
        const int number = index < source.columnAxis ? index : index + 1;
        stride /= axis.length;
        columns.push_back({axisTitle(axis, "axis " + std::to_string(number)), axis, stride});
    }
    return columns;
}

} // namespace lloydscope
