#include "core/sources/jsonl/Lines.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lloydscope::jsonl {
namespace {

using Json = simdjson::dom::element;

/// The escape that `rest` begins with, and what to put in its place. Half an emoji becomes U+FFFD.
std::pair<std::size_t, std::string> mendEscape(std::string_view rest) {
    const auto codeAt = [&](std::size_t at) {
        unsigned code = 0;
        if (rest.size() >= at + 6 && rest.substr(at, 2) == "\\u")
            std::from_chars(&rest[at + 2], &rest[at + 2] + 4, code, 16);
        return code & 0xFC00U;
    };
    const std::size_t length = codeAt(0) == 0xD800 && codeAt(6) == 0xDC00 ? 12 : 2;
    if (length == 2 && (codeAt(0) == 0xD800 || codeAt(0) == 0xDC00))
        return {6, "\\ufffd"};
    return {std::min(length, rest.size()), std::string(rest.substr(0, length))};
}

/// The same for a word outside strings. NaN and Infinity become null, and a huge integer text.
std::pair<std::size_t, std::string> mendWord(std::string_view rest) {
    const std::string word(
        rest.substr(0, std::max<std::size_t>(1, rest.find_first_of(" \t\r,:[]{}\""))));
    if (word == "NaN" || word == "Infinity" || word == "-Infinity")
        return {word.size(), "null"};
    std::int64_t integer = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), integer);
    const bool isHuge = fault == std::errc::result_out_of_range && *end == '\0';
    return {word.size(), isHuge ? '"' + word + '"' : word};
}

/// Without what Python writes and simdjson refuses.
std::string mended(std::string_view line) {
    std::string result;
    for (bool isInString = false; !line.empty();) {
        const auto [length, text] = !isInString ? mendWord(line)
                                    : line[0] == '\\'
                                        ? mendEscape(line)
                                        : std::pair(std::size_t(1), std::string{line[0]});
        result += text;
        isInString ^= line[0] == '"';
        line.remove_prefix(length);
    }
    return result;
}

/// Whether this is a list of several numbers, or has one among its members or sole items.
bool holdsVector(Json json) {
    if (simdjson::dom::object members; json.get(members) == simdjson::SUCCESS) {
        for (const auto [key, member] : members) {
            if (holdsVector(member))
                return true;
        }
    }
    simdjson::dom::array items;
    return json.get(items) == simdjson::SUCCESS && items.size() > 0 &&
           (items.size() == 1 ? holdsVector(*items.begin()) : (*items.begin()).is_number());
}

class Visitor {
public:
    explicit Visitor(const std::function<void(const Value&)>& visit) : m_visit(visit) {}

    void visitLine(Json root, std::int64_t line, std::int64_t row) {
        m_value.line = line;
        m_value.row = row;
        m_key = root.is_object() ? "" : "value";
        walk(root);
    }

private:
    void walk(Json json) {
        // Models and their services wrap a vector in a batch of one.
        for (simdjson::dom::array items;
             json.get(items) == simdjson::SUCCESS && items.size() == 1 && holdsVector(json);)
            json = *items.begin();
        if (simdjson::dom::object members; json.get(members) == simdjson::SUCCESS) {
            const std::size_t length = m_key.size();
            for (const auto [key, member] : members) {
                m_key.append(length > 0 ? "." : "").append(key);
                walk(member);
                m_key.resize(length);
            }
        } else if (classify(json)) {
            m_value.key = m_key;
            m_value.numbers = m_numbers;
            m_value.text = [&json] {
                return json.is_string() ? std::string(json.get_string().value_unsafe())
                                        : simdjson::minify(json);
            };
            m_visit(m_value);
        }
    }

    /// False for what is missing.
    bool classify(Json json) {
        m_numbers.clear();
        m_value.kind = Value::Kind::Text;
        // Databases write a vector as a string.
        if (std::string_view text; json.get(text) == simdjson::SUCCESS) {
            if (!text.starts_with('[') || !text.ends_with(']') ||
                m_parser.parse(std::string(text)).get(json) != simdjson::SUCCESS ||
                !holdsVector(json))
                return true;
        }
        if (simdjson::dom::array items; json.get(items) == simdjson::SUCCESS) {
            m_value.isWhole = true;
            for (const Json item : items) {
                double number = std::nan("");
                if (item.get(number) != simdjson::SUCCESS && !item.is_null())
                    return true;
                m_value.isWhole &= item.type() != simdjson::dom::element_type::DOUBLE;
                m_numbers.push_back(number);
            }
            m_value.kind = Value::Kind::Vector;
            return !m_numbers.empty();
        }
        // An integer beyond int64 is a hash, which only its digits keep whole.
        if (double number = 0; json.type() != simdjson::dom::element_type::UINT64 &&
                               json.get(number) == simdjson::SUCCESS) {
            m_numbers.push_back(number);
            const bool isInteger = json.get(m_value.integer) == simdjson::SUCCESS;
            m_value.kind = isInteger ? Value::Kind::Integer : Value::Kind::Real;
        }
        return !json.is_null();
    }

    const std::function<void(const Value&)>& m_visit;
    simdjson::dom::parser m_parser;
    Value m_value;
    std::string m_key;
    std::vector<double> m_numbers;
};

} // namespace

std::int64_t visitValues(const csv::TextFile& file, const Piece& piece,
                         const std::function<void(const Value&)>& visit) {
    std::string text = file.bytes(piece.begin, piece.end);
    const std::size_t size = text.size();
    text.resize(size + simdjson::SIMDJSON_PADDING);
    simdjson::dom::parser parser;
    Visitor visitor(visit);
    std::int64_t rows = 0;
    std::int64_t line = piece.firstLine;
    for (std::string_view rest(text.data(), size); !rest.empty(); ++line) {
        const std::size_t at = size - rest.size();
        const std::string_view own = csv::takeLine(rest);
        if (own.find_first_not_of(" \t\r") == own.npos)
            continue;
        Json root;
        simdjson::error_code fault = parser.parse(&text[at], own.size(), false).get(root);
        if (fault == simdjson::UTF8_ERROR)
            file.refuseEncoding(piece.begin + std::int64_t(at + utf8Length(own)));
        if (fault != simdjson::SUCCESS)
            fault = parser.parse(mended(own)).get(root);
        if (fault != simdjson::SUCCESS) {
            file.refuse("line {} is not one whole JSON value. Mend the line or, if the file is cut "
                        "short, copy it again.",
                        formatCount(line));
        }
        visitor.visitLine(root, line, rows++);
    }
    return rows;
}

} // namespace lloydscope::jsonl
