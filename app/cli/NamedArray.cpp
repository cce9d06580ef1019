#include "app/cli/NamedArray.h"

#include "app/cli/ChooseDataset.h"
#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/WholeAnnotation.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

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

Annotation wholeColumn(RowSource& source, int column, const Monitor& monitor) {
    const auto read = [&](std::int64_t first, std::int64_t count) {
        return source.readColumn(column, first, count);
    };
    return readWholeAnnotation(read, source.info().rows, monitor);
}

/// The column or the annotation of this name; empty if there is none.
Annotation valuesNamed(RowSource& source, const std::string& name, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    if (const auto found = std::ranges::find(info.columnNames, name);
        found != info.columnNames.end())
        return wholeColumn(source, int(found - info.columnNames.begin()), monitor);
    const auto found = std::ranges::find(info.annotations, name, &AnnotationInfo::name);
    return found == info.annotations.end()
               ? Annotation()
               : readWholeAnnotation(source, int(found - info.annotations.begin()), monitor);
}

} // namespace

SourceAddress splitArgument(const std::string& argument) {
    const std::size_t length = fileLength(argument);
    return {argument.substr(0, length), argument.substr(std::min(length + 1, argument.size()))};
}

std::vector<std::int64_t> asRowNumbers(const Annotation& values) {
    std::vector<std::int64_t> numbers(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row) {
        const double number = values.number(row);
        if (!(number >= 0 && number < 0x1p53) || number != std::floor(number))
            return {};
        numbers[row] = std::int64_t(number);
    }
    std::vector<std::int64_t> sorted = numbers;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end())
        numbers.clear();
    return numbers;
}

RowList rowsOf(RowSource& source, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    RowList rows{info.title(), info.rows};
    if (info.rowNames)
        rows.names = namesFrom(readWholeAnnotation(source, *info.rowNames, monitor));
    return rows;
}

RowList rowsOf(const Result& run, const std::string& title) {
    RowList rows{title, run.info.source.rows};
    if (run.details && run.details->rowNames)
        rows.names = namesFrom(*run.details->rowNames);
    return rows;
}

OneColumn readOneColumn(SourceAddress address, std::string column, const std::string& howToName,
                        Monitor& monitor) {
    const bool isNamed =
        !address.dataset.empty() && address.dataset != "/" && isTextFile(address.file, {});
    if (isNamed)
        column = std::exchange(address.dataset, "/");
    if (address.dataset.empty())
        address.dataset = chooseDataset(readCatalogue(address.file, monitor), howToName);
    const std::unique_ptr<RowSource> source = openSource(address, monitor);
    const SourceInfo& info = source->info();
    Annotation values = valuesNamed(*source, column, monitor);
    if (values.size() == 0 && (info.columns > 1 || isNamed)) {
        throw Error(formatText("{} has {}, and none is named '{}'. Give a single column.",
                               info.title(), formatCount(info.columns, "column"), column));
    }
    OneColumn found{values.size() > 0 ? std::move(values) : wholeColumn(*source, 0, monitor),
                    rowsOf(*source, monitor)};
    found.rows.numbers = asRowNumbers(valuesNamed(*source, "row", monitor));
    if (!found.rows.numbers.empty()) {
        if (const Annotation names = valuesNamed(*source, "name", monitor); names.size() > 0)
            found.rows.names = namesFrom(names);
    }
    return found;
}

} // namespace lloydscope::cli
