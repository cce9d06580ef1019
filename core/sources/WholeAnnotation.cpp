#include "core/io/WholeAnnotation.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/TypedRows.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace lloydscope {
namespace {

/// Joins pieces of text in linear time; Annotation::append looks at all earlier names for each.
class TextJoiner {
public:
    explicit TextJoiner(Annotation& whole) : m_whole(whole) {}

    void append(Annotation piece) {
        std::vector<std::int64_t> recoded(piece.categories.size(), Annotation::missing);
        for (const std::int64_t code : piece.codes) {
            if (code != Annotation::missing && recoded[code] == Annotation::missing)
                recoded[code] = codeOf(std::move(piece.categories[code]));
            m_whole.codes.push_back(code == Annotation::missing ? code : recoded[code]);
        }
    }

private:
    struct Slot {
        std::size_t hash = 0;
        std::int64_t code = Annotation::missing;
    };

    /// The first slot from the hash's own on that is free or that `holds` accepts.
    template <typename Holds>
    Slot& slotFor(std::size_t hash, const Holds& holds) {
        for (std::size_t place = hash;; ++place) {
            Slot& slot = m_slots[place & (m_slots.size() - 1)];
            if (slot.code == Annotation::missing || (slot.hash == hash && holds(slot.code)))
                return slot;
        }
    }

    void grow() {
        for (const Slot& old : std::exchange(m_slots, std::vector<Slot>(2 * m_slots.size()))) {
            if (old.code != Annotation::missing)
                slotFor(old.hash, [](std::int64_t) { return false; }) = old;
        }
    }

    std::int64_t codeOf(std::string text) {
        std::vector<std::string>& known = m_whole.categories;
        if (4 * known.size() >= 3 * m_slots.size())
            grow();
        const std::size_t hash = std::hash<std::string>()(text);
        Slot& slot = slotFor(hash, [&](std::int64_t code) { return known[code] == text; });
        if (slot.code == Annotation::missing) {
            slot = {hash, std::ssize(known)};
            known.push_back(std::move(text));
        }
        return slot.code;
    }

    Annotation& m_whole;
    /// A hash table whose size is a power of two. One of linked nodes misses the cache so often
    /// that ten times the names take it far more than ten times as long.
    std::vector<Slot> m_slots = std::vector<Slot>(16);
};

} // namespace

Annotation readWholeAnnotation(const AnnotationReader& read, std::int64_t rows,
                               const Monitor& monitor) {
    constexpr std::int64_t pieceRows = 1 << 16;
    constexpr double bytesPerText = 128;
    Annotation whole;
    TextJoiner texts(whole);
    for (std::int64_t first = 0; first < rows; first += pieceRows) {
        monitor.throwIfCancelled();
        Annotation piece = read(first, std::min(pieceRows, rows - first));
        const bool isText = piece.type == Annotation::Type::Text;
        if (first == 0) {
            whole.type = piece.type;
            const double newTexts =
                std::min(1.0, double(piece.categories.size()) / double(piece.size()));
            requireMemory(double(rows) * (sizeof(double) + newTexts * bytesPerText),
                          "Reading the names or annotations of " + formatCount(rows, "row"));
        }
        if (isText && whole.type == piece.type)
            texts.append(std::move(piece));
        else
            whole.append(piece);
    }
    return whole;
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
    std::vector<Annotation> all(info.annotations.size());
    std::vector<TextJoiner> texts(all.begin(), all.end());
    for (auto next = rows.begin(); next != rows.end();) {
        const std::int64_t first = *next;
        const auto end = std::lower_bound(next, rows.end(), (first / block + 1) * block);
        requireMemory(16 * double(rows.end() - next) * double(all.size()),
                      "Reading the annotations of " + formatCount(std::ssize(rows), "row"));
        for (int index = 0; index < std::ssize(all); ++index) {
            monitor.throwIfCancelled();
            Annotation piece = source.readAnnotation(index, first, end[-1] + 1 - first);
            keepRows(piece, {next, end}, first);
            if (next == rows.begin())
                all[index].type = piece.type;
            if (piece.type == Annotation::Type::Text && all[index].type == piece.type)
                texts[index].append(std::move(piece));
            else
                all[index].append(piece);
        }
        next = end;
    }
    return all;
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
