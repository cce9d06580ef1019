#include "core/io/npy/Header.h"

#include "core/io/hdf5/Hdf5.h"
#include "core/io/npy/Literal.h"

#include <bit>
#include <charconv>

namespace lloydscope::npy {
namespace {

using array::NumberFormat;
using hdf5::Failure;

constexpr std::string_view signature = "\x93NUMPY";
constexpr std::size_t mostFields = 1 << 20;
constexpr std::int64_t mostHeaderBytes = 16 << 20;

std::string bytesAt(const array::RawFile& file, std::int64_t position, std::size_t count) {
    std::string bytes(count, '\0');
    file.read(position, std::as_writable_bytes(std::span(bytes)));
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

bool hasSignature(const array::RawFile& file) {
    return file.size() >= std::ssize(signature) && bytesAt(file, 0, signature.size()) == signature;
}

Header readHeader(const array::RawFile& file) {
    const int version = static_cast<unsigned char>(bytesAt(file, signature.size(), 1)[0]);
    if (version < 1 || version > 3)
        throw Failure("its format version is " + std::to_string(version) + ", and not 1 to 3");
    const std::int64_t lengthAt = std::ssize(signature) + 2;
    const std::string digits = bytesAt(file, lengthAt, version == 1 ? 2 : 4);
    std::int64_t length = 0;
    for (std::size_t place = 0; place < digits.size(); ++place)
        length |= std::int64_t(static_cast<unsigned char>(digits[place])) << (8 * place);
    if (length > mostHeaderBytes)
        throw Failure("its header is too long");

    std::string text = bytesAt(file, lengthAt + std::ssize(digits), length);
    if (version < 3) { // Latin-1, whose codes are Unicode's first.
        const auto* codes = reinterpret_cast<const unsigned char*>(text.data());
        text = toUtf8({codes, codes + length});
    }
    const Literal dictionary = parseLiteral(text);
    Header header;
    header.shape = extentFrom(dictionary.at("shape"));
    header.isFortranOrder = dictionary.at("fortran_order").as(Literal::Kind::Integer).integer != 0;
    header.isStructured = dictionary.at("descr").kind != Literal::Kind::Text;
    header.start = lengthAt + std::ssize(digits) + length;
    FieldLister(header).add("", dictionary.at("descr"), {});
    return header;
}

} // namespace lloydscope::npy
