#include "core/io/csv/Numbers.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <string>

namespace lloydscope::csv {
namespace {

using Kind = Reading::Kind;

const Words spaces{" ", "\t", "\u00a0", "\u202f", "\u2009"};
const Words groupMarks{" ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"};
const Words currencies{"$",      "\u20ac", "\u00a3", "\u00a5", "\u20b9",  "\u20bd",
                       "\u20a9", "\u20ba", "R$",     "US$",    "z\u0142", "K\u010d",
                       " kr",    "CHF ",   " CHF",   " EUR",   " USD"};
const Words minusSigns{"-", "\u2212", "\u2013"};
const Words bounds{"<", ">", "~", "\u2264", "\u2265"};
const Words undetected{"nd", "n.d.", "n.d", "n/d", "bdl", "blq", "bql", "lod", "loq"};
const Words gaps{"na",      "n/a",  "n.a.",   "n.a",     "nan",     "null",    "none",   "nil",
                 "missing", "<na>", "\\n",    "-",       "--",      "---",     "\u2013", "\u2014",
                 "?",       ".",    "..",     "#n/a",    "#na",     "#nv",     "#n/d",   "#n/b",
                 ":",       "...",  "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"};

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// Excel's, in any language, and LibreOffice's.
bool isFormulaError(std::string_view cell) {
    return (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
            cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == cell.npos) ||
           (cell.starts_with("Err:5") && cell.size() == 7);
}

bool dropFront(std::string_view& text, Words words) {
    const auto* at = std::ranges::find_if(words, [&](auto word) { return text.starts_with(word); });
    text.remove_prefix(at == words.end() ? 0 : at->size());
    return at != words.end();
}

bool dropBack(std::string_view& text, Words words) {
    const auto* at = std::ranges::find_if(words, [&](auto word) { return text.ends_with(word); });
    text.remove_suffix(at == words.end() ? 0 : at->size());
    return at != words.end();
}

void trim(std::string_view& text) {
    while (dropFront(text, spaces) || dropBack(text, spaces)) {
    }
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits;
}

/// A number without a sign, times 10 to the power of `exponent`.
std::optional<double> parse(std::string_view text, Mark mark, int exponent) {
    const std::string_view decimalMark = mark == Mark::Point ? "." : ",";
    const std::string_view thousandsMark = mark == Mark::Point ? "," : ".";
    std::string plain(takeDigits(text));
    if (!plain.empty() && plain.size() <= 3 && plain[0] != '0') {
        std::size_t group = 3;
        while (dropFront(text, {thousandsMark}) || dropFront(text, groupMarks)) {
            const std::string_view digits = takeDigits(text);
            group = digits.size();
            if (group != 3 && (group != 2 || !text.starts_with(',') || mark != Mark::Point))
                return std::nullopt; // India has groups of two before the last.
            plain += digits;
        }
        if (plain.size() > 3 && text.find_first_of("eE") != text.npos)
            return std::nullopt;
    }
    if (dropFront(text, {decimalMark}))
        plain.append(".").append(takeDigits(text));
    // Fortran writes D, and then always with a sign.
    if (dropFront(text, {"e", "E", "D+", "d+"}) ||
        ((text.starts_with("D-") || text.starts_with("d-")) && dropFront(text, {"D", "d"}))) {
        const bool isNegative = dropFront(text, minusSigns);
        if (!isNegative)
            dropFront(text, {"+"});
        const std::string_view digits = takeDigits(text);
        int power = 0;
        if (digits.empty() || digits.size() > 4)
            return std::nullopt;
        std::from_chars(digits.data(), digits.data() + digits.size(), power);
        exponent += isNegative ? -power : power;
    }
    if (!text.empty())
        return std::nullopt;
    if (exponent != 0)
        plain.append("e").append(std::to_string(exponent));
    double value = 0;
    const std::errc error = std::from_chars(plain.data(), plain.data() + plain.size(), value).ec;
    if (error == std::errc::result_out_of_range)
        return exponent < 0 ? 0 : std::numeric_limits<double>::infinity();
    return error == std::errc() ? std::optional(value) : std::nullopt;
}

Reading readFormatted(std::string_view text) {
    // East Asian keyboards type digits and signs in full width.
    if (const std::size_t at = text.find("\xEF\xBC");
        at < 100 && at + 2 < text.size() && text.size() < 100)
        return readFormatted(std::string(text).replace(at, 3, 1, char((text[at + 2] & 63) + 32)));
    trim(text);
    if (text.empty() || isAnyOf(text, gaps) || isFormulaError(text))
        return {};
    if (isAnyOf(text, undetected) || text.find_first_not_of('*') == text.npos ||
        (text.size() <= 12 && !text.ends_with('>') && dropFront(text, bounds)))
        return {Kind::Odd};
    // The accounting format has a dash for 0, and its currency outside the brackets.
    if (std::string_view amount = text;
        dropFront(amount, currencies) || dropBack(amount, currencies)) {
        trim(amount);
        if (amount == "-")
            return {Kind::Unmarked, 0};
        if (amount.starts_with('('))
            text = amount;
    }
    if (!hasDigit(text))
        return {Kind::Text};
    bool isNegative = false;
    if (text.starts_with('(') && text.ends_with(')')) {
        text = text.substr(1, text.size() - 2);
        isNegative = true;
    }
    const auto takeSign = [&] {
        if (!isNegative && !dropFront(text, {"+"}))
            isNegative = dropFront(text, minusSigns);
    };
    takeSign();
    isNegative = isNegative || dropBack(text, {"-"}); // As ledgers write it.
    const bool isPercentage = dropBack(text, {"%"});
    if (!isPercentage && !dropBack(text, currencies) && dropFront(text, currencies)) {
        trim(text);
        takeSign();
    }
    trim(text);
    const double sign = isNegative ? -1 : 1;
    const std::optional<double> point = parse(text, Mark::Point, isPercentage ? -2 : 0);
    const std::optional<double> comma = parse(text, Mark::Comma, isPercentage ? -2 : 0);
    if (point && comma)
        return {*point == *comma ? Kind::Unmarked : Kind::Ambiguous, sign * *point, sign * *comma};
    if (point)
        return {Kind::Point, sign * *point};
    return comma ? Reading{Kind::Comma, sign * *comma} : Reading{Kind::Text};
}

} // namespace

Reading readCell(std::string_view cell) {
    double value = 0;
    const auto [stop, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error != std::errc() || stop != cell.data() + cell.size())
        return readFormatted(cell);
    if (std::isnan(value))
        return {};
    std::string_view rest = cell.substr(cell[0] == '-' ? 1 : 0);
    const std::string_view whole = takeDigits(rest);
    if (rest.empty())
        return {Kind::Integer, value};
    if (rest[0] != '.')
        return {Kind::Unmarked, value};
    if (rest.size() == 4 && !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
        isDigit(rest[1]) && isDigit(rest[2]))
        return {Kind::Ambiguous, value, std::round(value * 1000)};
    return {Kind::Point, value};
}

Reading readCellOrVector(std::string_view cell) {
    const Reading reading = readCell(cell);
    const std::size_t length = reading.isText() ? readVector(cell).values.size() : 0;
    return length > 1 ? Reading{Kind::Vector, double(length)} : reading;
}

CellVector readVector(std::string_view cell) {
    CellVector vector;
    if (dropFront(cell, {"array(", "np.array(", "tensor(", "DenseVector("}))
        cell = cell.substr(0, cell.rfind(']') + 1); // The type may follow.
    dropFront(cell, {"c", "Float32", "Float64", "WrappedArray"});
    const std::string_view close = cell.starts_with('[') ? "]" : cell.starts_with('(') ? ")" : "}";
    const bool isBare = !dropFront(cell, {"[", "(", "{"});
    vector.isElided = !isBare && !dropBack(cell, {close});
    constexpr std::string_view delimiters = " \t\r\n,;|[]\"'";
    std::optional<bool> hasCommas;
    for (std::size_t start = cell.find_first_not_of(delimiters); start != cell.npos;) {
        const std::size_t end = std::min(cell.find_first_of(delimiters, start), cell.size());
        std::string_view item = cell.substr(start, end - start);
        start = cell.find_first_not_of(delimiters, end);
        if (item.starts_with("np.") && dropBack(item, {")"}))
            item.remove_prefix(item.find('(') + 1);
        vector.isElided |= dropBack(item, {"...", "\u2026"});
        const Reading reading = readCell(item);
        // Commas between only some of the items are decimal marks.
        const bool isComma = cell.substr(end, start - end).find(',') != cell.npos;
        if (reading.isText() || (start != cell.npos && hasCommas.value_or(isComma) != isComma))
            return {};
        hasCommas = isComma;
        vector.values.push_back(reading.withPoint);
    }
    return vector.values.size() < (isBare ? 8 : vector.isElided ? 3 : 1) ? CellVector() : vector;
}

bool hasDigit(std::string_view cell) {
    return std::ranges::any_of(cell, isDigit);
}

bool isAnyOf(std::string_view cell, Words words) {
    const auto isSame = [](char letter, char lower) {
        return (letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter) == lower;
    };
    return std::ranges::any_of(words,
                               [&](auto word) { return std::ranges::equal(cell, word, isSame); });
}

bool isMonotonic(const std::vector<double>& values) {
    return values.size() > 1 &&
           (std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
            std::ranges::adjacent_find(values, std::less_equal()) == values.end());
}

bool isCounting(const std::vector<double>& values) {
    const auto skips = [](double left, double right) { return right != left + 1; };
    return std::ranges::adjacent_find(values, skips) == values.end() &&
           (values[0] == 0 || values[0] == 1 || (values[0] >= 1900 && values.back() <= 2100));
}

} // namespace lloydscope::csv
