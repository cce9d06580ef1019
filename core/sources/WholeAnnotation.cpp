#include "core/sources/WholeAnnotation.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/text/Rows.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <unordered_map>
#include <utility>

namespace lloydscope {
namespace {

/// Keeps the categories that some row has, in the order of first use.
Annotation withUsedCategories(Annotation values) {
    if (values.type != Annotation::Type::Text)
        return values;
    std::vector<std::string> all = std::exchange(values.categories, {});
    std::vector<std::int64_t> recoded(all.size(), Annotation::missing);
    for (std::int64_t& code : values.codes) {
        if (code == Annotation::missing)
            continue;
        if (recoded[code] == Annotation::missing) {
            recoded[code] = std::ssize(values.categories);
            values.categories.push_back(std::move(all[code]));
        }
        code = recoded[code];
    }
    return values;
}

} // namespace

Annotation readWholeAnnotation(const AnnotationReader& read, std::int64_t rows,
                               const Monitor& monitor) {
    constexpr std::int64_t pieceRows = 1 << 16;
    constexpr double bytesPerText = 128;
    AnnotationJoiner whole(rows);
    for (std::int64_t first = 0; first < rows; first += pieceRows) {
        monitor.throwIfCancelled();
        Annotation piece = read(first, std::min(pieceRows, rows - first));
        if (first == 0) {
            const double newTexts =
                std::min(1.0, double(piece.categories.size()) / double(piece.size()));
            requireMemory(double(rows) * (sizeof(double) + newTexts * bytesPerText),
                          "Reading the names or annotations of " + formatCount(rows, "row"));
        }
        whole.append(withUsedCategories(std::move(piece)));
    }
    return whole.take();
}

std::int64_t annotationBlockRows(const RowSource& source) {
    const SourceInfo& info = source.info();
    std::int64_t rows = (1 << 18) / (info.columns + std::ssize(info.annotations));
    if (TypedRows::suits(info)) { // A cell of text may have any length.
        auto bytes = double(std::filesystem::file_size(info.file));
        for (const std::string& file : info.moreFiles)
            bytes += double(std::filesystem::file_size(file));
        rows = std::min(rows, std::int64_t(2e6 * double(info.rows) / bytes));
    }
    const std::int64_t band = std::max<std::int64_t>(1, source.blockRows());
    return std::max(band, rows / band * band);
}

std::vector<Annotation> readAnnotationsAt(RowSource& source, std::span<const std::int64_t> rows,
                                          const Monitor& monitor) {
    const SourceInfo& info = source.info();
    const std::int64_t block = annotationBlockRows(source);
    std::deque<AnnotationJoiner> joiners;
    while (joiners.size() < info.annotations.size())
        joiners.emplace_back(std::ssize(rows));
    for (auto next = rows.begin(); next != rows.end();) {
        const std::int64_t first = *next;
        const auto end = std::lower_bound(next, rows.end(), (first / block + 1) * block);
        requireMemory(16 * double(rows.end() - next) * double(joiners.size()),
                      "Reading the annotations of " + formatCount(std::ssize(rows), "row"));
        for (int index = 0; index < std::ssize(joiners); ++index) {
            monitor.throwIfCancelled();
            Annotation piece = source.readAnnotation(index, first, end[-1] + 1 - first);
            keepRows(piece, {next, end}, first);
            joiners[index].append(withUsedCategories(std::move(piece)));
        }
        next = end;
    }
    std::vector<Annotation> all(joiners.size());
    std::ranges::transform(joiners, all.begin(), &AnnotationJoiner::take);
    return all;
}

Annotation readAnnotationAt(const AnnotationReader& read, std::span<const std::int64_t> rows,
                            const Monitor& monitor, std::int64_t mostGap) {
    constexpr std::int64_t mostAtOnce = 1 << 14;
    AnnotationJoiner whole(std::ssize(rows));
    for (auto next = rows.begin(); next != rows.end();) {
        monitor.throwIfCancelled();
        const std::int64_t first = *next;
        auto end = next + 1;
        while (end != rows.end() && *end - end[-1] <= mostGap && *end - first < mostAtOnce)
            ++end;
        Annotation piece = read(first, end[-1] + 1 - first);
        keepRows(piece, {next, end}, first);
        whole.append(withUsedCategories(std::move(piece)));
        next = end;
    }
    return whole.take();
}

Annotation pickRows(const Annotation& values, std::span<const std::int64_t> rows) {
    Annotation picked{values.type, {}, {}, {}};
    std::unordered_map<std::int64_t, std::int64_t> recoded;
    for (const std::int64_t row : rows) {
        if (values.isFloat()) {
            picked.numbers.push_back(row < 0 ? std::nan("") : values.numbers[row]);
        } else if (row < 0 || values.isMissing(row) || values.type == Annotation::Type::Integer) {
            picked.codes.push_back(row < 0 ? Annotation::missing : values.codes[row]);
        } else {
            const auto [entry, isNew] = recoded.emplace(values.codes[row], std::ssize(recoded));
            if (isNew)
                picked.categories.push_back(values.categories[values.codes[row]]);
            picked.codes.push_back(entry->second);
        }
    }
    return picked;
}

void keepRows(Annotation& values, std::span<const std::int64_t> rows, std::int64_t first) {
    const auto keep = [&](auto& all) {
        for (std::size_t index = 0; index < rows.size(); ++index)
            all[index] = all[rows[index] - first];
        all.resize(rows.size());
    };
    if (values.isFloat())
        keep(values.numbers);
    else
        keep(values.codes);
}

Annotation readWholeAnnotation(RowSource& source, int annotation, const Monitor& monitor) {
    const auto read = [&](std::int64_t first, std::int64_t count) {
        return source.readAnnotation(annotation, first, count);
    };
    return readWholeAnnotation(read, source.info().rows, monitor);
}

} // namespace lloydscope
