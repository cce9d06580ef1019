#include "core/matrix/SourceInfo.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

namespace lloydscope {

std::span<const ReadOption> readOptionTable() {
    static const std::vector<ReadOption> table{
        {"feature-axis", "feature_axis", "AXIS",
         "The axis that is the columns, by name or by number from 0; FIRST:LAST joins several, as "
         "1:2 does for a stack of images. 0 turns a table. Default: the spectral axis that the "
         "file declares, else the last.",
         &ReadOptions::featureAxis},
        {"encoding", "encoding", "NAME",
         "The encoding of the file's text, such as windows-1252. Default: UTF-8, or what a "
         "byte-order mark says.",
         &ReadOptions::encoding},
        {"header", "header", "N|none",
         "The line of a text file that has the columns' names, from 1, or none. Default: found "
         "from the first lines.",
         &ReadOptions::header},
        {"sparse-format", "sparse_format", "csr|csc",
         "How a square sparse matrix is stored, if its file does not say.",
         &ReadOptions::sparseFormat},
        {"annotations", "annotations", "FILE[:PATH]",
         "A table whose columns are added as annotations: by row name where both have names, else "
         "by place.",
         &ReadOptions::annotations},
    };
    return table;
}

ReadOptions ReadOptions::with(const ReadOptions& given) const {
    ReadOptions both = *this;
    for (const ReadOption& option : readOptionTable()) {
        if (!(given.*option.member).empty())
            both.*option.member = given.*option.member;
    }
    return both;
}

void checkSpelling(const ReadOptions& options) {
    const std::string& header = options.header;
    const bool isLine = header.size() < 10 && !header.starts_with('0') &&
                        header.find_first_not_of("0123456789") == std::string::npos;
    if (!isLine && header != "none")
        throw Error("The header is a line's number, from 1, or none, and not '" + header + "'.");
    const std::string& format = options.sparseFormat;
    if (!format.empty() && format != "csr" && format != "csc")
        throw Error("The sparse format is csr or csc, and not '" + format + "'.");
}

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
