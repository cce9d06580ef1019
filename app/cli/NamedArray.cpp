#include "app/cli/NamedArray.h"

#include "app/cli/ChooseDataset.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/WholeAnnotation.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope::cli {
namespace {

/// Both halves may hold colons, so the file is the longest start that exists.
std::size_t fileLength(const std::string& argument) {
    for (std::size_t end = argument.size(); end != std::string::npos && end > 0;
         end = argument.rfind(':', end - 1)) {
        if (std::error_code absent; std::filesystem::exists(argument.substr(0, end), absent))
            return end;
    }
    return std::min(argument.rfind(':'), argument.size());
}

} // namespace

SourceAddress splitArgument(const std::string& argument) {
    const std::size_t length = fileLength(argument);
    return {argument.substr(0, length), argument.substr(std::min(length + 1, argument.size()))};
}

Annotation readOneColumn(SourceAddress address, const std::string& column,
                         const std::string& howToName, Monitor& monitor) {
    if (address.dataset.empty())
        address.dataset = chooseDataset(readCatalogue(address.file, monitor), howToName);
    const std::unique_ptr<RowSource> source = openSource(address, monitor);
    const SourceInfo& info = source->info();
    const auto named = std::ranges::find(info.columnNames, column);
    if (info.columns > 1 && named == info.columnNames.end()) {
        throw Error(formatText("{} has {}, and none is named '{}'. Give a single column.",
                               info.title(), formatCount(info.columns, "column"), column));
    }
    const int index = info.columns > 1 ? int(named - info.columnNames.begin()) : 0;
    const auto read = [&](std::int64_t first, std::int64_t count) {
        return source->readColumn(index, first, count);
    };
    return readWholeAnnotation(read, info.rows, monitor);
}

} // namespace lloydscope::cli
