#include "core/data/SourceInfo.h"

#include "core/data/Format.h"

namespace lloydscope {

std::vector<std::string> SourceAddress::memberPaths() const {
    std::vector<std::string> paths;
    paths.reserve(members.size());
    for (const std::string& member : members)
        paths.push_back((dataset == "/" ? "" : dataset) + '/' + member);
    return paths;
}

std::string SourceInfo::title() const {
    if (file.empty())
        return dataset;
    const std::string place = dataset == "/" ? file : dataset + " in " + file;
    return moreFiles.empty() ? place : formatText("{} and {} more", place, moreFiles.size());
}

std::string SourceInfo::columnName(int column) const {
    if (!columnNames.empty())
        return columnNames[column];
    const Axis* axis = spectralAxis();
    if (axis == nullptr || axis->values.empty())
        return "column " + std::to_string(column);
    // Seven digits hide the noise of float32 and of offset + index x scale.
    return formatText("{:.7g}{}{}", axis->values[column], axis->unit.empty() ? "" : " ",
                      axis->unit);
}

std::vector<Axis> SourceInfo::grid() const {
    if (axes.size() < 3)
        return {};
    std::vector<Axis> others = axes;
    others.erase(others.begin() + columnAxis);
    return others;
}

} // namespace lloydscope
