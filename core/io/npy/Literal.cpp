#include "core/io/npy/Literal.h"

#include "core/io/Encoding.h"
#include "core/io/hdf5/Hdf5.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace lloydscope::npy {
namespace {

using Kind = Literal::Kind;

[[noreturn]] void fail() {
    throw hdf5::Failure("its header is not that of a NumPy array");
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_rest(text) {}

    Literal value(int depth) {
        if (depth > 64)
            fail();
        if (take("("))
            return sequence(")", depth);
        if (take("["))
            return sequence("]", depth);
        if (take("{"))
            return sequence("}", depth);
        if (take("'") || take("u'"))
            return text('\'');
        if (take("\""))
            return text('"');
        if (take("True"))
            return {.integer = 1};
        if (take("False"))
            return {.integer = 0};
        const std::int64_t integer = number(m_rest.size(), 10);
        take("L"); // Python 2 marks long integers.
        return {.integer = integer};
    }

private:
    bool take(std::string_view word) {
        m_rest.remove_prefix(std::min(m_rest.size(), m_rest.find_first_not_of(" \t\r\n")));
        if (!m_rest.starts_with(word))
            return false;
        m_rest.remove_prefix(word.size());
        return true;
    }

    char next() {
        if (m_rest.empty())
            fail();
        const char letter = m_rest.front();
        m_rest.remove_prefix(1);
        return letter;
    }

    std::int64_t number(std::size_t mostDigits, int base) {
        const std::string_view digits = m_rest.substr(0, mostDigits);
        std::int64_t result = 0;
        const auto [end, error] =
            std::from_chars(digits.data(), digits.data() + digits.size(), result, base);
        if (error != std::errc() || result < 0)
            fail();
        m_rest.remove_prefix(end - digits.data());
        return result;
    }

    Literal sequence(std::string_view closer, int depth) {
        Literal result{Kind::Sequence};
        while (!take(closer)) {
            result.items.push_back(value(depth + 1));
            if (!take(",") && !take(":") && !m_rest.starts_with(closer))
                fail();
        }
        return result;
    }

    std::string escaped() {
        switch (const char letter = next()) {
        case 'n':
            return "\n";
        case 'r':
            return "\r";
        case 't':
            return "\t";
        case 'x':
            return toUtf8({char32_t(number(2, 16))});
        case 'u':
            return toUtf8({char32_t(number(4, 16))});
        case 'U':
            return toUtf8({char32_t(number(8, 16))});
        default:
            return {letter};
        }
    }

    Literal text(char quote) {
        Literal result{Kind::Text};
        for (char letter = next(); letter != quote; letter = next())
            result.text += letter == '\\' ? escaped() : std::string{letter};
        return result;
    }

    std::string_view m_rest;
};

} // namespace

const Literal& Literal::as(Kind wanted) const {
    if (kind != wanted)
        fail();
    return *this;
}

const Literal& Literal::at(std::string_view key) const {
    for (std::size_t index = 0; index + 1 < items.size(); index += 2) {
        if (items[index].text == key)
            return items[index + 1];
    }
    fail();
}

Literal parseLiteral(std::string_view utf8) {
    return Parser(utf8).value(0);
}

std::string toUtf8(const std::u32string& text) {
    std::optional<std::string> utf8 =
        decodeText({reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char32_t)},
                   std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    if (!utf8)
        throw hdf5::Failure("it holds text that is not Unicode");
    return std::move(*utf8);
}

} // namespace lloydscope::npy
