#include "core/texts/RowSearch.h"

#include "core/base/Parallel.h"
#include "core/sources/WholeAnnotation.h"
#include "core/texts/Words.h"

#include <tbb/parallel_sort.h>

#include <charconv>
#include <cmath>
#include <cstring>

namespace lloydscope {
namespace {

constexpr std::int64_t searchBlockRows = 1 << 13;

/// One for each category.
std::vector<char> whichContain(const std::vector<std::string>& texts, const std::string& query) {
    constexpr std::int64_t piece = 1024;
    std::vector<char> results(texts.size());
    parallelFor((std::ssize(texts) + piece - 1) / piece, [&](std::int64_t item) {
        for (std::int64_t index = item * piece;
             index < std::min(std::ssize(texts), (item + 1) * piece); ++index)
            results[index] = char(folded(texts[index]).find(query) != std::string::npos);
    });
    return results;
}

} // namespace

RowMask findRows(RowSource& source, const TextColumns& columns, const DatasetInfo& dataset,
                 std::string_view query, Monitor& monitor) {
    const SourceInfo& info = source.info();
    const std::string wanted = folded(query);
    std::int64_t number = 0;
    const auto parsed = std::from_chars(query.data(), query.data() + query.size(), number);
    const bool isNumber = parsed.ec == std::errc() && parsed.ptr == query.data() + query.size();
    RowMask found(dataset.rows());
    if (isNumber && !info.rowNames && number >= 0 && number < info.rows &&
        !std::ranges::binary_search(dataset.rowsLeftOut, number))
        found.insert(matrixRowOf(number, dataset.rowsLeftOut));
    for (std::int64_t first = 0; first < info.rows; first += searchBlockRows) {
        for (int index = 0; index < std::ssize(info.annotations); ++index) {
            const AnnotationInfo& annotation = info.annotations[index];
            const bool isId = index == info.rowNames || annotation.name == "id";
            if (annotation.isText ? columns.holdsBytes(index) : !isId)
                continue;
            monitor.report(Phase::Searching, double(first) / double(info.rows));
            const Annotation values =
                source.readAnnotation(index, first, std::min(searchBlockRows, info.rows - first));
            const std::vector<char> contains = whichContain(values.categories, wanted);
            LeftOutCursor cursor(dataset.rowsLeftOut, first);
            for (std::int64_t at = 0, row = matrixRowOf(first, dataset.rowsLeftOut);
                 at < std::ssize(values.codes); ++at) {
                if (cursor.skips(first + at))
                    continue;
                const std::int64_t code = values.codes[at];
                found.insertIf(code != Annotation::missing && (values.type == Annotation::Type::Text
                                                                   ? contains[code] != 0
                                                                   : isNumber && code == number),
                               row++);
            }
        }
    }
    return found;
}

std::vector<double> sortKeys(RowSource& source, int annotation, const DatasetInfo& dataset,
                             std::span<const std::int64_t> rows, Monitor& monitor) {
    const std::int64_t count = std::ssize(rows);
    const bool isText = source.info().annotations[annotation].isText;
    // An integer takes 8 bytes, and more digits than a double has.
    const std::int64_t width =
        isText ? std::clamp<std::int64_t>(400'000'000 / (count + 1), 24, 500) : 8;
    requireMemory(double(count) * double(width + 16), "Sorting the rows");
    std::vector<double> keys(count, std::nan(""));
    std::vector<char> starts(count * width);
    std::vector<std::int64_t> order;
    std::vector<std::int64_t> sourceRows;
    for (std::int64_t first = 0; first < count; first += searchBlockRows) {
        monitor.report(Phase::Reading, double(first) / double(count));
        sourceRows.clear();
        for (const std::int64_t row : rows.subspan(first, std::min(searchBlockRows, count - first)))
            sourceRows.push_back(dataset.sourceRow(row));
        const Annotation values = readAnnotationAt(
            std::bind_front(&RowSource::readAnnotation, &source, annotation), sourceRows, monitor);
        for (std::int64_t at = 0; at < values.size(); ++at) {
            char* start = &starts[(first + at) * width];
            if (values.isMissing(at))
                continue;
            if (values.isFloat()) {
                keys[first + at] = values.numbers[at];
                continue;
            }
            order.push_back(first + at);
            if (values.type == Annotation::Type::Text) {
                folded(std::string_view(values.categories[values.codes[at]]).substr(0, width))
                    .copy(start, width);
            } else {
                const std::uint64_t rising =
                    __builtin_bswap64(std::uint64_t(values.codes[at]) ^ 1ULL << 63);
                std::memcpy(start, &rising, sizeof(rising));
            }
        }
    }
    const auto compare = [&](std::int64_t one, std::int64_t other) {
        return std::memcmp(&starts[one * width], &starts[other * width], width);
    };
    tbb::parallel_sort(order.begin(), order.end(), [&](std::int64_t one, std::int64_t other) {
        if (one % 4096 == 0)
            monitor.throwIfCancelled();
        return compare(one, other) < 0;
    });
    for (std::size_t place = 0; place < order.size(); ++place) {
        const bool isTie = place > 0 && compare(order[place - 1], order[place]) == 0;
        keys[order[place]] = isTie ? keys[order[place - 1]] : double(place);
    }
    return keys;
}

} // namespace lloydscope
