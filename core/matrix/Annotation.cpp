#include "core/matrix/Annotation.h"

#include "core/base/Text.h"

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace lloydscope {
namespace {

Annotation converted(Annotation values, Annotation::Type type) {
    if (values.type == type)
        return values;
    if (type == Annotation::Type::Text) {
        std::vector<std::string> texts(values.size());
        for (std::int64_t row = 0; row < values.size(); ++row)
            texts[row] = values.text(row);
        return Annotation::fromTexts(texts);
    }
    Annotation numbers;
    for (std::int64_t row = 0; row < values.size(); ++row)
        numbers.numbers.push_back(values.number(row));
    return numbers;
}

} // namespace

Annotation Annotation::fromTexts(std::span<const std::string> texts) {
    Annotation values;
    values.type = Type::Text;
    values.codes.reserve(texts.size());
    std::unordered_map<std::string_view, std::int64_t> known{{"", missing}};
    for (const std::string& text : texts) {
        const auto [entry, isNew] = known.emplace(text, std::ssize(values.categories));
        if (isNew)
            values.categories.push_back(text);
        values.codes.push_back(entry->second);
    }
    return values;
}

Annotation Annotation::zeros(std::int64_t count, bool isExactInFloat) {
    return {isExactInFloat ? Type::Float32 : Type::Float64, {}, {}, std::vector<double>(count)};
}

bool Annotation::isMissing(std::int64_t row) const {
    return isFloat() ? std::isnan(numbers[row]) : codes[row] == missing;
}

void Annotation::takeGapsFrom(const Annotation& other) {
    for (std::int64_t row = 0; row < std::ssize(codes); ++row)
        codes[row] = other.isMissing(row) ? missing : codes[row];
}

std::string Annotation::text(std::int64_t row) const {
    if (isMissing(row))
        return {};
    switch (type) {
    case Type::Text:
        return categories[codes[row]];
    case Type::Integer:
        return std::to_string(codes[row]);
    case Type::Float32:
        return formatText("{}", float(numbers[row]));
    default:
        return formatNumber(numbers[row]);
    }
}

double Annotation::number(std::int64_t row) const {
    if (isFloat())
        return numbers[row];
    return type == Type::Text || isMissing(row) ? std::nan("") : double(codes[row]);
}

/// Finds a category's code by its text. It holds only codes, and so no second copy of any text.
class AnnotationJoiner::CategoryIndex {
public:
    CategoryIndex(std::vector<std::string>& categories, std::size_t expected)
        : m_categories(categories),
          m_codes(std::pmr::polymorphic_allocator<>(&m_memory).new_object<Codes>(
              expected, ByText{&categories}, ByText{&categories})) {
        for (std::int64_t code = 0; code < std::ssize(categories); ++code)
            m_codes->insert(code);
    }

    /// Adds the category if it is new.
    std::int64_t codeOf(std::string text) {
        m_categories.push_back(std::move(text));
        const auto [code, isNew] = m_codes->insert(std::ssize(m_categories) - 1);
        if (!isNew)
            m_categories.pop_back();
        return *code;
    }

private:
    /// Hashes and compares codes by the texts that they stand for.
    struct ByText {
        const std::vector<std::string>* texts = nullptr;

        std::size_t operator()(std::int64_t code) const {
            return std::hash<std::string>()((*texts)[code]);
        }
        bool operator()(std::int64_t one, std::int64_t other) const {
            return (*texts)[one] == (*texts)[other];
        }
    };
    using Codes = std::pmr::unordered_set<std::int64_t, ByText, ByText>;

    std::vector<std::string>& m_categories;
    std::pmr::monotonic_buffer_resource m_memory;
    /// Lies in m_memory and goes with it. Its destructor would visit millions of nodes, and so hold
    /// up a cancel.
    Codes* m_codes;
};

AnnotationJoiner::AnnotationJoiner(std::int64_t expectedRows) : m_expectedRows(expectedRows) {}

AnnotationJoiner::~AnnotationJoiner() = default;

void AnnotationJoiner::append(Annotation piece) {
    using enum Annotation::Type;
    if (m_whole.size() == 0 && m_whole.categories.empty()) {
        m_whole = std::move(piece);
        return;
    }
    if (piece.type != m_whole.type) {
        const Annotation::Type both = m_whole.type == Text || piece.type == Text ? Text : Float64;
        m_whole = converted(std::move(m_whole), both);
        piece = converted(std::move(piece), both);
    }
    if (piece.type == Text) {
        if (!m_index) {
            const auto known = double(m_whole.categories.size());
            const double perRow = known / std::max({1.0, known, double(m_whole.size())});
            m_index = std::make_unique<CategoryIndex>(m_whole.categories,
                                                      std::size_t(perRow * double(m_expectedRows)));
        }
        std::vector<std::int64_t> recoded;
        recoded.reserve(piece.categories.size());
        for (std::string& category : piece.categories)
            recoded.push_back(m_index->codeOf(std::move(category)));
        for (std::int64_t& code : piece.codes)
            code = code == Annotation::missing ? code : recoded[code];
    }
    m_whole.codes.insert(m_whole.codes.end(), piece.codes.begin(), piece.codes.end());
    m_whole.numbers.insert(m_whole.numbers.end(), piece.numbers.begin(), piece.numbers.end());
}

Annotation AnnotationJoiner::take() {
    m_index.reset();
    return std::exchange(m_whole, {});
}

} // namespace lloydscope
