#include "core/sources/arrays/Npy.h"
#include "core/sources/text/Encoding.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace lloydscope::npy {
namespace {

[[noreturn]] void refuseHeader() {
    throw Failure("its header is not that of a NumPy array");
}

/// The Python values that a header is written in.
struct Literal {
    enum class Kind { Text, Integer, Sequence };

    Kind kind = Kind::Integer;
    std::string text = {};
    std::int64_t integer = 0; ///< 1 for True and 0 for False.
    /// Of a tuple or a list; for a dictionary, keys and values in turn.
    std::vector<Literal> items = {};

    /// Throws unless it is of this kind.
    const Literal& as(Kind wanted) const {
        if (kind != wanted)
            refuseHeader();
        return *this;
    }

    /// The value for a dictionary's key.
    const Literal& at(std::string_view key) const {
        for (std::size_t index = 0; index + 1 < items.size(); index += 2) {
            if (items[index].text == key)
                return items[index + 1];
        }
        refuseHeader();
    }
};

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : m_rest(text) {}

    Literal value(int depth) {
        if (depth > 64)
            refuseHeader();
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
            refuseHeader();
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
            refuseHeader();
        m_rest.remove_prefix(end - digits.data());
        return result;
    }

    Literal sequence(std::string_view closer, int depth) {
        Literal result{Literal::Kind::Sequence};
        while (!take(closer)) {
            result.items.push_back(value(depth + 1));
            if (!take(",") && !take(":") && !m_rest.starts_with(closer))
                refuseHeader();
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
        Literal result{Literal::Kind::Text};
        for (char letter = next(); letter != quote; letter = next())
            result.text += letter == '\\' ? escaped() : std::string{letter};
        return result;
    }

    std::string_view m_rest;
};

using array::NumberFormat;

constexpr std::size_t mostFields = 1 << 20;
constexpr std::int64_t mostHeaderBytes = 16 << 20;

std::string bytesAt(const array::ByteReader& reader, std::int64_t position, std::size_t count) {
    std::string bytes(count, '\0');
    reader(position, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

/// From a byte order, a letter and a size: "<f4", "|S12", "<M8[ns]", "|O".
Field fieldOfType(const std::string& type) {
    using enum Field::Kind;
    if (type.size() < 2 || std::string_view("<>|=").find(type[0]) == std::string_view::npos)
        throw Failure("its header names the unknown type " + type);
    const char letter = type[1];
    std::uint32_t size = 0;
    std::from_chars(type.data() + 2, type.data() + type.size(), size);
    const bool isSwapped = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    const auto number = [&](Field::Kind kind, NumberFormat::Kind format, bool hasUsualSize) {
        if (!hasUsualSize || !std::has_single_bit(size))
            throw Failure("its header names the unknown type " + type);
        return Field{{}, kind, {format, int(size), isSwapped && size > 1}, 0, size};
    };
    switch (letter) {
    case 'b':
    case 'u':
        return number(Number, NumberFormat::Kind::Unsigned, size <= 8);
    case 'i':
        return number(Number, NumberFormat::Kind::Signed, size <= 8);
    case 'f':
        return number(Number, NumberFormat::Kind::Float, size >= 2 && size <= sizeof(long double));
    case 'm':
    case 'M':
        return number(Time, NumberFormat::Kind::Signed, size == 8);
    case 'S':
        return {{}, Bytes, {NumberFormat::Kind::Unsigned, 1}, 0, size};
    case 'U':
        return {{}, Unicode, {NumberFormat::Kind::Unsigned, 4, isSwapped}, 0, 4LL * size};
    case 'c':
        return {{}, Complex, {}, 0, size};
    case 'O':
        return {{}, Object, {}, 0, size};
    default:
        return {{}, Opaque, {}, 0, size};
    }
}

array::Extent extentFrom(const Literal& shape) {
    array::Extent extent;
    for (const Literal& length : shape.as(Literal::Kind::Sequence).items)
        extent.push_back(length.as(Literal::Kind::Integer).integer);
    return extent;
}

/// Appends fields to a header. A type is a text, or a list of (name, type) and (name, type, shape).
class FieldLister {
public:
    explicit FieldLister(Header& header) : m_header(header) {}

    void add(const std::string& name, const Literal& type, std::span<const std::int64_t> shape) {
        m_letters += name.size();
        if (++m_steps > 2 * mostFields || m_letters > 64 * mostFields || shape.size() > 64)
            throw Failure("its records have too many fields");
        if (!shape.empty()) {
            for (std::int64_t index = 0; index < shape[0]; ++index)
                add(name + '[' + std::to_string(index) + ']', type, shape.subspan(1));
        } else if (type.kind == Literal::Kind::Text) {
            Field field = fieldOfType(type.text);
            field.name = name;
            field.offset = m_header.elementBytes;
            m_header.elementBytes += field.bytes;
            m_header.fields.push_back(std::move(field));
        } else {
            for (const Literal& member : type.as(Literal::Kind::Sequence).items)
                addMember(name, member.items);
        }
    }

private:
    void addMember(const std::string& parent, const std::vector<Literal>& parts) {
        if (parts.size() < 2)
            throw Failure("its header has a field without a type");
        // A name can be a pair, with a title first.
        const std::string& name =
            parts[0].items.empty() ? parts[0].text : parts[0].items.back().text;
        add(parent.empty() ? name : parent + '.' + name, parts[1],
            parts.size() > 2 ? extentFrom(parts[2]) : array::Extent());
        if (name.empty() && parts[1].text.starts_with("|V") && parts.size() == 2)
            m_header.fields.pop_back(); // Padding.
    }

    Header& m_header;
    std::size_t m_steps = 0;
    std::size_t m_letters = 0; ///< Each element of an array repeats its name.
};

} // namespace

std::string toUtf8(const std::u32string& text) {
    std::optional<std::string> utf8 =
        decodeText({reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char32_t)},
                   std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    if (!utf8)
        throw Failure("it holds text that is not Unicode");
    return std::move(*utf8);
}

Header readHeader(const array::ByteReader& bytes) {
    if (bytesAt(bytes, 0, signature.size()) != signature)
        refuseHeader();
    const int version = static_cast<unsigned char>(bytesAt(bytes, signature.size(), 1)[0]);
    if (version < 1 || version > 3)
        throw Failure("its format version is " + std::to_string(version) + ", and not 1 to 3");
    const std::int64_t lengthAt = std::ssize(signature) + 2;
    const std::string digits = bytesAt(bytes, lengthAt, version == 1 ? 2 : 4);
    std::int64_t length = 0;
    for (std::size_t place = 0; place < digits.size(); ++place)
        length |= std::int64_t(static_cast<unsigned char>(digits[place])) << (8 * place);
    if (length > mostHeaderBytes)
        throw Failure("its header is too long");

    std::string text = bytesAt(bytes, lengthAt + std::ssize(digits), length);
    if (version < 3) { // Latin-1, whose codes are Unicode's first.
        const auto* codes = reinterpret_cast<const unsigned char*>(text.data());
        text = toUtf8({codes, codes + length});
    }
    const Literal dictionary = LiteralParser(text).value(0);
    Header header;
    header.shape = extentFrom(dictionary.at("shape"));
    header.isFortranOrder = dictionary.at("fortran_order").as(Literal::Kind::Integer).integer != 0;
    header.isStructured = dictionary.at("descr").kind != Literal::Kind::Text;
    header.start = lengthAt + std::ssize(digits) + length;
    FieldLister(header).add("", dictionary.at("descr"), {});
    return header;
}

} // namespace lloydscope::npy
