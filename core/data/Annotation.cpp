#include "core/data/Annotation.h"

#include "core/data/Format.h"
#include "core/data/Text.h"

#include <cmath>
#include <unordered_map>

namespace lloydscope {
namespace {

Annotation converted(const Annotation& values, Annotation::Type type) {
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

void appendAlike(Annotation& values, const Annotation& more) {
    values.numbers.insert(values.numbers.end(), more.numbers.begin(), more.numbers.end());
    if (values.type != Annotation::Type::Text) {
        values.codes.insert(values.codes.end(), more.codes.begin(), more.codes.end());
        return;
    }
    values.categories.reserve(values.categories.size() +
                              more.categories.size()); // Keeps the views.
    std::unordered_map<std::string_view, std::int64_t> known;
    for (std::int64_t code = 0; code < std::ssize(values.categories); ++code)
        known.emplace(values.categories[code], code);
    std::vector<std::int64_t> recoded;
    for (const std::string& category : more.categories) {
        const auto [entry, isNew] = known.emplace(category, std::ssize(values.categories));
        if (isNew)
            values.categories.push_back(category);
        recoded.push_back(entry->second);
    }
    for (const std::int64_t code : more.codes)
        values.codes.push_back(code == Annotation::missing ? code : recoded[code]);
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

bool Annotation::isMissing(std::int64_t row) const {
    return isFloat() ? std::isnan(numbers[row]) : codes[row] == missing;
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

void Annotation::append(const Annotation& more) {
    if (size() == 0 && categories.empty()) {
        *this = more;
    } else if (type == more.type) {
        appendAlike(*this, more);
    } else {
        const Type both =
            type == Type::Text || more.type == Type::Text ? Type::Text : Type::Float64;
        *this = converted(*this, both);
        appendAlike(*this, converted(more, both));
    }
}

} // namespace lloydscope
