#include "core/io/WholeAnnotation.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"

#include <algorithm>
#include <unordered_set>

namespace lloydscope {
namespace {

/// Joins pieces of text in linear time; Annotation::append looks at all earlier names for each.
class TextJoiner {
public:
    explicit TextJoiner(Annotation& whole) : m_whole(whole), m_known(0, Key{whole}, Key{whole}) {}

    void append(Annotation piece) {
        std::vector<std::int64_t> recoded(piece.categories.size(), Annotation::missing);
        for (const std::int64_t code : piece.codes) {
            if (code != Annotation::missing && recoded[code] == Annotation::missing)
                recoded[code] = codeOf(std::move(piece.categories[code]));
            m_whole.codes.push_back(code == Annotation::missing ? code : recoded[code]);
        }
    }

private:
    /// Hashes and compares codes by their texts.
    struct Key {
        const Annotation& of;
        std::size_t operator()(std::int64_t code) const {
            return std::hash<std::string>()(of.categories[code]);
        }
        bool operator()(std::int64_t one, std::int64_t other) const {
            return of.categories[one] == of.categories[other];
        }
    };

    std::int64_t codeOf(std::string text) {
        m_whole.categories.push_back(std::move(text));
        const auto [code, isNew] = m_known.insert(std::ssize(m_whole.categories) - 1);
        if (!isNew)
            m_whole.categories.pop_back();
        return *code;
    }

    Annotation& m_whole;
    std::unordered_set<std::int64_t, Key, Key> m_known;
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

} // namespace lloydscope
