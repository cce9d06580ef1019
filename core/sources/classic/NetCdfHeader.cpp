#include "core/sources/classic/NetCdfHeader.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/FileFormat.h"

#include <algorithm>
#include <array>

namespace lloydscope::cdf {
namespace {

using namespace std::string_view_literals;
using enum array::NumberFormat::Kind;

/// In the order of their codes, which begin at 1. All numbers are big-endian.
constexpr auto types = std::to_array<Type>({
    {{Signed, 1}, "\x81"},
    {{Unsigned, 1}, "\0"sv, true},
    {{Signed, 2, true}, "\x80\x01"},
    {{Signed, 4, true}, "\x80\0\0\x01"sv},
    {{Float, 4, true}, "\x7c\xf0\0\0"sv},
    {{Float, 8, true}, "\x47\x9e\0\0\0\0\0\0"sv},
    {{Unsigned, 1}, "\xff"},
    {{Unsigned, 2, true}, "\xff\xff"},
    {{Unsigned, 4, true}, "\xff\xff\xff\xff"},
    {{Signed, 8, true}, "\x80\0\0\0\0\0\0\x02"sv},
    {{Unsigned, 8, true}, "\xff\xff\xff\xff\xff\xff\xff\xfe"},
});

enum class ListTag : std::uint32_t { Absent = 0, Dimensions = 10, Variables = 11, Attributes = 12 };

/// No file is so large, and the sum of two such sizes does not overflow.
constexpr std::int64_t vast = std::int64_t(1) << 61;

std::int64_t cappedProduct(std::int64_t size, std::int64_t factor) {
    return factor > 0 && size > vast / factor ? vast : size * factor;
}

std::int64_t padded(std::int64_t bytes) {
    return (bytes + 3) / 4 * 4;
}

class HeaderParser {
public:
    explicit HeaderParser(const array::RawFile& file) : m_file(file), m_size(file.size()) {}

    Header parse() {
        const char version = bytes(4)[3];
        m_countBytes = version == 5 ? 8 : 4;
        m_offsetBytes = version == 1 ? 4 : 8;
        const std::int64_t declaredRecords = number(m_countBytes);
        m_header.dimensions = list(ListTag::Dimensions, &HeaderParser::dimension);
        m_header.attributes = list(ListTag::Attributes, &HeaderParser::attribute);
        m_header.variables = list(ListTag::Variables, &HeaderParser::variable);

        const std::int64_t fittingRecords = measureRecords();
        // A writer that cannot go back sets all bits of the count.
        const bool isStreamed = declaredRecords == (version == 5 ? vast : UINT32_MAX);
        const std::int64_t records = isStreamed ? fittingRecords : declaredRecords;
        for (Dimension& each : m_header.dimensions)
            each.length = each.isRecord ? records : each.length;
        for (const Variable& each : m_header.variables)
            requireWhole(each, each.isRecord ? records : 1);
        return std::move(m_header);
    }

private:
    /// Passes over their padding too.
    std::string bytes(std::int64_t count) {
        if (padded(count) > m_size - m_position)
            throw Failure("it is cut short within its header");
        if (count > 1 << 20)
            requireMemory(3 * double(count), "Reading a NetCDF header");
        std::string text(count, '\0');
        m_file.read(m_position, std::as_writable_bytes(std::span(text)));
        m_position += padded(count);
        return text;
    }

    std::int64_t number(int width) {
        std::uint64_t value = 0;
        for (const char byte : bytes(width))
            value = value << 8 | static_cast<unsigned char>(byte);
        return std::int64_t(std::min<std::uint64_t>(value, vast));
    }

    std::string name() {
        std::string text = bytes(number(m_countBytes));
        text.erase(std::min(text.find('\0'), text.size()));
        if (text.empty())
            throw Failure("its header lacks a name");
        return text;
    }

    Type type() {
        const std::int64_t code = number(4);
        if (code < 1 || code > std::ssize(types))
            throw Failure(formatText("its header names the unknown type {}", code));
        return types[code - 1];
    }

    template <typename Item>
    std::vector<Item> list(ListTag expected, Item (HeaderParser::*item)()) {
        const auto tag = ListTag(number(4));
        const std::int64_t count = number(m_countBytes);
        if (tag != expected && (tag != ListTag::Absent || count != 0))
            throw Failure("a list in its header has the wrong tag");
        std::vector<Item> items;
        while (std::ssize(items) < count)
            items.push_back((this->*item)());
        return items;
    }

    Dimension dimension() {
        Dimension result{name(), number(m_countBytes)};
        result.isRecord = result.length == 0;
        return result;
    }

    Attribute attribute() {
        Attribute result{name(), type(), {}};
        result.values = bytes(cappedProduct(result.type.format.bytes, number(m_countBytes)));
        return result;
    }

    Variable variable() {
        constexpr std::int64_t mostDimensions = 1024;
        Variable result;
        result.name = name();
        const std::int64_t rank = number(m_countBytes);
        std::int64_t values = 1;
        for (std::int64_t axis = 0; axis < rank; ++axis) {
            const std::int64_t id = number(m_countBytes);
            if (rank > mostDimensions || id >= std::ssize(m_header.dimensions) ||
                (axis > 0 && m_header.dimensions[id].isRecord))
                throw Failure("the variable " + result.name + " has impossible dimensions");
            result.dimensions.push_back(id);
            result.isRecord |= m_header.dimensions[id].isRecord;
            values =
                cappedProduct(values, std::max<std::int64_t>(1, m_header.dimensions[id].length));
        }
        result.attributes = list(ListTag::Attributes, &HeaderParser::attribute);
        result.type = type();
        number(m_countBytes); // The size that is stored here is wrong from 4 GB on.
        result.bytes = cappedProduct(values, result.type.format.bytes);
        result.start = number(m_offsetBytes);
        return result;
    }

    /// Sets the size of a record, and returns how many the file has room for.
    std::int64_t measureRecords() {
        const bool isPadded = std::ranges::count_if(m_header.variables, &Variable::isRecord) > 1;
        std::int64_t start = m_size;
        std::int64_t& size = m_header.recordBytes;
        for (const Variable& each : m_header.variables) {
            if (each.isRecord) {
                start = std::min(start, each.start);
                size = std::min(vast, size + (isPadded ? padded(each.bytes) : each.bytes));
            }
        }
        return size == 0 ? 0 : (m_size - start) / size;
    }

    void requireWhole(const Variable& stored, std::int64_t records) const {
        if (records == 0)
            return;
        if (stored.start < m_position)
            throw Failure("the variable " + stored.name + " begins within the header");
        if (stored.start + cappedProduct(m_header.recordBytes, records - 1) + stored.bytes > m_size)
            throw Failure("it is cut short before the end of the variable " + stored.name);
    }

    const array::RawFile& m_file;
    std::int64_t m_size;
    std::int64_t m_position = 0;
    int m_countBytes = 4;
    int m_offsetBytes = 4;
    Header m_header;
};

} // namespace

Header readHeader(const array::RawFile& file) {
    return HeaderParser(file).parse();
}

} // namespace lloydscope::cdf
