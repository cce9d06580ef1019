#include "core/sources/classic/MatElements.h"

#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/Unpacking.h"

#include <algorithm>
#include <array>
#include <optional>

namespace lloydscope::mat {
namespace {

constexpr std::uint32_t arrayType = 14;
constexpr std::uint32_t compressedType = 15;
constexpr std::int64_t tagBytes = 8;
constexpr const char* endsEarly = "a compressed variable ends too soon";

std::uint32_t wordAt(const array::ByteReader& stream, std::int64_t position, bool isSwapped) {
    std::uint32_t word = 0;
    stream(position, std::as_writable_bytes(std::span(&word, 1)));
    return isSwapped ? __builtin_bswap32(word) : word;
}

/// Up to four bytes of data may lie inside the tag. Its first word then holds their number too.
Element elementAt(const array::ByteReader& stream, std::int64_t position, bool isSwapped) {
    const std::uint32_t first = wordAt(stream, position, isSwapped);
    if (first >> 16 > 4)
        throw Failure("an element has an impossible tag");
    if (first >> 16 != 0)
        return {first & 0xffffU, position + 4, first >> 16};
    return {first, position + tagBytes, wordAt(stream, position + 4, isSwapped)};
}

void requireArray(const Element& element) {
    if (element.type != arrayType)
        throw Failure(formatText("the type {} stands where an array belongs", element.type));
}

/// For positions that only rise. What lies between them is unpacked and dropped.
array::ByteReader forwardReader(std::shared_ptr<Unpacker> unpacker) {
    return [unpacker = std::move(unpacker), reached = std::make_shared<std::int64_t>(0)](
               std::int64_t position, std::span<std::byte> bytes) {
        const auto take = [&](std::span<char> room) {
            const std::size_t count = unpacker->unpack(room);
            if (count == 0)
                throw Failure(endsEarly);
            *reached += std::int64_t(count);
            return count;
        };
        for (std::vector<char> dropped; *reached < position; take(dropped))
            dropped.resize(std::min<std::int64_t>(position - *reached, 1 << 18));
        for (std::span rest(reinterpret_cast<char*>(bytes.data()), bytes.size()); !rest.empty();)
            rest = rest.subspan(take(rest));
    };
}

/// Any row has a value in each column, and so needs nearly all of the stream.
array::ByteReader wholeReader(std::function<std::unique_ptr<Unpacker>()> open) {
    struct Copy {
        std::mutex mutex;
        std::optional<Unpacked> unpacked;
    };
    return [open = std::move(open), copy = std::make_shared<Copy>()](std::int64_t position,
                                                                     std::span<std::byte> bytes) {
        std::unique_lock lock(copy->mutex);
        Unpacked& unpacked = copy->unpacked ? *copy->unpacked : copy->unpacked.emplace(open());
        lock.unlock();
        if (unpacked.reach(INT64_MAX) < position + std::ssize(bytes))
            throw Failure(endsEarly);
        unpacked.read(position, bytes);
    };
}

Variable compressedVariable(std::shared_ptr<const array::RawFile> file, const Element& packed,
                            bool isSwapped, const Monitor& monitor) {
    constexpr std::int64_t bestRatio = 1032; // Of deflate.
    const auto open = [file = std::move(file), packed, &monitor] {
        return openZlibUnpacker(array::readerOf(file, packed.start), packed.bytes, monitor);
    };
    array::ByteReader stream = forwardReader(open());
    const Element array = elementAt(stream, 0, isSwapped);
    requireArray(array);
    if (array.bytes > bestRatio * packed.bytes)
        throw Failure(endsEarly);
    return {{std::move(stream), array, isSwapped}, wholeReader(open)};
}

} // namespace

ElementCursor::ElementCursor(array::ByteReader stream, const Element& holder, bool isSwapped)
    : m_stream(std::move(stream)),
      m_position(holder.start),
      m_end(holder.end()),
      m_isSwapped(isSwapped) {}

Element ElementCursor::next() {
    if (m_end - m_position < tagBytes)
        throw Failure("an array lacks a part");
    const Element element = elementAt(m_stream, m_position, m_isSwapped);
    if (element.end() > m_end)
        throw Failure("a part of an array is larger than the array");
    m_position += (element.end() - m_position + tagBytes - 1) / tagBytes * tagBytes;
    return element;
}

ElementCursor ElementCursor::nextArray() {
    const Element array = next();
    requireArray(array);
    return {m_stream, array, m_isSwapped};
}

std::string ElementCursor::nextText() {
    return dataOf(next());
}

std::vector<std::int64_t> ElementCursor::nextIntegers() {
    return integersOf(next());
}

array::NumberFormat ElementCursor::formatOf(const Element& numbers) const {
    using enum array::NumberFormat::Kind;
    static constexpr auto formats = std::to_array<std::pair<std::uint32_t, array::NumberFormat>>({
        {1, {Signed, 1}},
        {2, {Unsigned, 1}},
        {3, {Signed, 2}},
        {4, {Unsigned, 2}},
        {5, {Signed, 4}},
        {6, {Unsigned, 4}},
        {7, {Float, 4}},
        {9, {Float, 8}},
        {12, {Signed, 8}},
        {13, {Unsigned, 8}},
    });
    for (auto [type, format] : formats) {
        format.isSwapped = m_isSwapped && format.bytes > 1;
        if (type == numbers.type)
            return format;
    }
    throw Failure(formatText("the type {} stands where numbers belong", numbers.type));
}

std::int64_t ElementCursor::countOf(const Element& numbers) const {
    return numbers.bytes / formatOf(numbers).bytes;
}

std::int64_t ElementCursor::lastOf(const Element& numbers) {
    const int bytes = formatOf(numbers).bytes;
    return integersOf({numbers.type, numbers.end() - bytes, bytes})[0];
}

std::string ElementCursor::dataOf(const Element& element) {
    if (element.bytes > 1 << 24)
        throw Failure("the names or the shape of an array are impossibly long");
    std::string data(element.bytes, '\0');
    m_stream(element.start, std::as_writable_bytes(std::span(data)));
    return data;
}

std::vector<std::int64_t> ElementCursor::integersOf(const Element& numbers) {
    const array::NumberFormat format = formatOf(numbers);
    const std::string data = dataOf(numbers);
    std::vector<std::int64_t> integers(countOf(numbers));
    if (integers.empty())
        throw Failure("an array lacks its class or its shape");
    array::convert(format, reinterpret_cast<const std::byte*>(data.data()), {format.bytes},
                   {std::ssize(integers)}, {integers.data(), {1}});
    return integers;
}

void forEachVariable(const std::string& name, const Monitor& monitor,
                     const std::function<void(Variable)>& use) {
    const auto file = std::make_shared<const array::RawFile>(name);
    const array::ByteReader stream = array::readerOf(file);
    const std::int64_t size = file->size();
    const std::string header = headOf(name, headerBytes);
    if (std::ssize(header) < headerBytes)
        throw Failure("it is cut short within its header");
    const bool isSwapped = header.ends_with("MI");
    if (!isSwapped && !header.ends_with("IM"))
        throw Failure("its header is not that of a MAT-file");

    for (std::int64_t position = headerBytes; position < size;) {
        monitor.throwIfCancelled();
        const Element element = elementAt(stream, position, isSwapped);
        if (element.type != compressedType)
            requireArray(element);
        if (element.end() > size)
            throw Failure("it is cut short within a variable");
        use(element.type == compressedType ? compressedVariable(file, element, isSwapped, monitor)
                                           : Variable{{stream, element, isSwapped}, stream});
        position = element.end();
    }
}

} // namespace lloydscope::mat
