#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/classic/MatElements.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Twin.h"

#include <algorithm>
#include <array>
#include <cstring>

// MAT-files of versions 5 to 7, as the twin that version 7.3 would make of them.
namespace lloydscope {
namespace mat {
namespace {

using namespace std::string_view_literals;
using array::NumberFormat;
using hdf5::Handle;
using enum NumberFormat::Kind;

enum class ArrayClass : std::uint8_t {
    Cell = 1,
    Struct,
    Object,
    Char,
    Sparse,
    Double, ///< The first of numberClasses.
    Function = 16,
    Opaque
};

struct NumberClass {
    const char* name;
    NumberFormat format;
};

constexpr NumberClass logicalClass{"logical", {Unsigned, 1}};
constexpr auto numberClasses = std::to_array<NumberClass>({
    {"double", {Float, 8}},
    {"single", {Float, 4}},
    {"int8", {Signed, 1}},
    {"uint8", {Unsigned, 1}},
    {"int16", {Signed, 2}},
    {"uint16", {Unsigned, 2}},
    {"int32", {Signed, 4}},
    {"uint32", {Unsigned, 4}},
    {"int64", {Signed, 8}},
    {"uint64", {Unsigned, 8}},
});

/// The first parts of every array.
struct ArrayHeader {
    ArrayClass arrayClass = ArrayClass::Double;
    bool isComplex = false;
    bool isLogical = false;
    array::Extent extent = {0, 0}; ///< The slowest axis first, so MATLAB's size in reverse.
    std::string name = {};

    double count() const { return hdf5::productOf(extent); }

    const NumberClass& numberClass() const {
        const int index =
            arrayClass == ArrayClass::Sparse ? 0 : int(arrayClass) - int(ArrayClass::Double);
        if (index < 0 || index >= std::ssize(numberClasses))
            throw Failure(formatText("{} has the unknown class {}", name, int(arrayClass)));
        return isLogical ? logicalClass : numberClasses[index];
    }
};

/// An array without parts is [].
ArrayHeader readArrayHeader(ElementCursor& parts) {
    if (parts.isAtEnd())
        return {};
    const std::int64_t flags = parts.nextIntegers()[0];
    ArrayHeader header{ArrayClass(flags & 0xff), (flags & 0x800) != 0, (flags & 0x200) != 0};
    header.extent =
        header.arrayClass == ArrayClass::Opaque ? array::Extent{1, 1} : parts.nextIntegers();
    std::ranges::reverse(header.extent);
    header.name = parts.nextText();
    header.name.erase(std::min(header.name.find('\0'), header.name.size()));
    if (header.extent.size() < 2 || std::ranges::min(header.extent) < 0)
        throw Failure("an array has an impossible shape");
    return header;
}

/// Gives numbers of the format `stored` as `width` bytes each: a `Wide`, or its low bytes.
template <typename Wide>
array::ByteReader widened(array::ByteReader values, NumberFormat stored, int width) {
    return [=, values = std::move(values)](std::int64_t position, std::span<std::byte> bytes) {
        const std::int64_t count = std::ssize(bytes) / width;
        std::vector<std::byte> narrow(count * stored.bytes);
        values(position / width * stored.bytes, narrow);
        std::vector<Wide> wide(count);
        array::convert(stored, narrow.data(), {stored.bytes}, {count}, {wide.data(), {1}});
        if (width == sizeof(Wide)) {
            std::memcpy(bytes.data(), wide.data(), bytes.size());
            return;
        }
        for (std::int64_t index = 0; index < count; ++index)
            std::memcpy(&bytes[index * width], &wide[index], width);
    };
}

Handle withClass(Handle object, const std::string& name) {
    hdf5::writeText(object, "MATLAB_class", name);
    return object;
}

/// Adds one array, whose header has been read, to a group of the twin.
class ArrayWriter {
public:
    /// `depth` is the number of structs around it.
    ArrayWriter(Variable stored, ArrayHeader header, hid_t group, int depth, const Monitor& monitor)
        : m_parts(std::move(stored.parts)),
          m_values(std::move(stored.values)),
          m_header(std::move(header)),
          m_group(group),
          m_depth(depth),
          m_monitor(monitor) {}

    void write() {
        switch (m_header.arrayClass) {
        case ArrayClass::Cell:
            addWithoutValues("cell", H5T_STD_REF_OBJ);
            break;
        case ArrayClass::Struct:
            addStruct();
            break;
        case ArrayClass::Char:
            addWithoutValues("char", H5T_STD_U16LE);
            break;
        case ArrayClass::Sparse:
            addSparse();
            break;
        case ArrayClass::Function:
            addWithoutValues("function_handle", H5T_STD_U32LE);
            break;
        case ArrayClass::Opaque:
            m_parts.next(); // The kind of object, which its class follows.
            [[fallthrough]];
        case ArrayClass::Object:
            addWithoutValues(m_parts.nextText(), H5T_STD_U32LE);
            break;
        default:
            addDense();
        }
    }

private:
    /// For what is refused by its class, or as empty. The dataset of an empty array is its size.
    void addWithoutValues(const std::string& className, hid_t type) const {
        const bool isEmpty = m_header.count() == 0;
        const array::Extent extent =
            isEmpty ? array::Extent{std::ssize(m_header.extent)} : m_header.extent;
        const Handle dataset = withClass(
            hdf5::addTwinDataset(m_group, m_header.name, isEmpty ? H5T_STD_U64LE : type, extent),
            className);
        if (isEmpty)
            hdf5::writeNumber(dataset, "MATLAB_empty", 1);
    }

    /// MATLAB stores numbers in the narrowest type that holds them all. The twin has `shown`.
    Handle addNumbers(hid_t group, const std::string& name, const array::Extent& extent,
                      const Element& numbers, NumberFormat shown) const {
        const NumberFormat stored = m_parts.formatOf(numbers);
        array::ByteReader values = [all = m_values, start = numbers.start](
                                       std::int64_t position, std::span<std::byte> bytes) {
            all(start + position, bytes);
        };
        if (stored.kind == shown.kind && stored.bytes == shown.bytes)
            shown = stored;
        else if (shown.isInteger())
            values = widened<std::int64_t>(std::move(values), stored, shown.bytes);
        else if (shown.bytes == sizeof(float))
            values = widened<float>(std::move(values), stored, shown.bytes);
        else
            values = widened<double>(std::move(values), stored, shown.bytes);
        return hdf5::addTwinDataset(group, name, hdf5::storedType(shown), extent,
                                    std::move(values));
    }

    Handle complexType() const {
        const NumberFormat part = m_header.numberClass().format;
        Handle type(H5Tcreate(H5T_COMPOUND, 2 * std::size_t(part.bytes)));
        hdf5::check(H5Tinsert(type, "real", 0, hdf5::storedType(part)));
        hdf5::check(H5Tinsert(type, "imag", part.bytes, hdf5::storedType(part)));
        return type;
    }

    void addDense() {
        const NumberClass& numbers = m_header.numberClass();
        if (m_header.isComplex || m_header.count() == 0) {
            addWithoutValues(numbers.name, complexType());
            return;
        }
        const Element data = m_parts.next();
        if (double(m_parts.countOf(data)) != m_header.count())
            throw Failure("the values of " + m_header.name + " do not fit its shape");
        withClass(addNumbers(m_group, m_header.name, m_header.extent, data, numbers.format),
                  numbers.name);
    }

    /// The rows and the values may have spare room at their end.
    void addSparse() {
        constexpr NumberFormat indexFormat{Unsigned, 8};
        constexpr std::uint32_t byteType = 2;
        const std::string misfit =
            "the parts of the sparse matrix " + m_header.name + " do not fit";
        const std::int64_t columns = m_header.extent[0];
        const Element rows = m_parts.next();
        const Element offsets = m_parts.next();
        if (m_header.extent.size() != 2 || m_parts.countOf(offsets) - 1 != columns)
            throw Failure(misfit);
        const std::int64_t count = m_parts.lastOf(offsets);

        const NumberClass& numbers = m_header.numberClass();
        const Handle group = withClass(hdf5::addTwinGroup(m_group, m_header.name), numbers.name);
        hdf5::writeNumber(group, "MATLAB_sparse", m_header.extent[1]);
        addNumbers(group, "jc", {columns + 1}, offsets, indexFormat);
        if (count == 0)
            return;
        Element data = m_parts.next();
        // MATLAB writes a byte for each logical value, but tags them as doubles.
        if (m_header.isLogical && (data.bytes == count || data.bytes == m_parts.countOf(rows)))
            data.type = byteType;
        if (count < 0 || count > m_parts.countOf(rows) || count > m_parts.countOf(data))
            throw Failure(misfit);
        addNumbers(group, "ir", {count}, rows, indexFormat);
        if (m_header.isComplex)
            hdf5::addTwinDataset(group, "data", complexType(), {count});
        else
            addNumbers(group, "data", {count}, data, numbers.format);
    }

    /// The fields of a struct array are references, which nothing follows.
    void addStruct() {
        if (m_header.count() == 0) {
            addWithoutValues("struct", H5T_STD_REF_OBJ);
            return;
        }
        if (m_depth >= limits::depth)
            throw Failure("a struct " + depthObstacle().problem);
        const std::int64_t width = m_parts.nextIntegers()[0];
        const std::string names = m_parts.nextText();
        if (!names.empty() && (width < 1 || std::ssize(names) % width != 0))
            throw Failure("the struct " + m_header.name + " has impossible field names");
        const Handle group = withClass(hdf5::addTwinGroup(m_group, m_header.name), "struct");
        for (std::size_t start = 0; start < names.size(); start += width) {
            m_monitor.throwIfCancelled();
            std::string name = names.substr(start, width);
            name.erase(std::min(name.find('\0'), name.size()));
            if (m_header.count() > 1) {
                hdf5::addTwinDataset(group, name, H5T_STD_REF_OBJ, m_header.extent);
                continue;
            }
            Variable field{m_parts.nextArray(), m_values};
            ArrayHeader header = readArrayHeader(field.parts);
            header.name = std::move(name);
            ArrayWriter(std::move(field), std::move(header), group, m_depth + 1, m_monitor).write();
        }
    }

    ElementCursor m_parts;
    array::ByteReader m_values;
    ArrayHeader m_header;
    hid_t m_group;
    int m_depth;
    const Monitor& m_monitor;
};

/// Version 4 has no signature. It begins with a type below 5,000, the rows, the columns, a flag for
/// complex numbers and the length of a name.
bool isVersion4(const std::string& file) {
    std::array<std::uint32_t, 5> words{};
    const std::string head = headOf(file, sizeof(words));
    std::memcpy(words.data(), head.data(), head.size());
    const bool isSwapped = words[4] > 0xffff;
    for (std::uint32_t& word : words)
        word = isSwapped ? __builtin_bswap32(word) : word;
    return file.ends_with(".mat") && words[0] < 5000 && words[3] <= 1 && words[4] > 0 &&
           words[4] <= 0xffff;
}

class MatFormat final : public hdf5::TwinFormat {
public:
    /// Programs begin the header with any text, but end it with the version and the byte order.
    bool recognises(const std::string& file) const override {
        const std::string head = headOf(file, headerBytes);
        const bool hasVersion = head.ends_with("\0\1IM"sv) || head.ends_with("\1\0MI"sv);
        return head.starts_with("MATLAB 5.0 MAT-file") ||
               (std::ssize(head) == headerBytes && hasVersion) || isVersion4(file);
    }

private:
    Handle twinOf(const std::string& file, const std::string& dataset,
                  const Monitor& monitor) const override {
        if (isVersion4(file)) {
            throw Error("Cannot open " + file +
                        ": it is a MATLAB file of version 4. Load it in MATLAB and save it with "
                        "save(file, '-v7').");
        }
        raiseDescriptorLimit(); // Each compressed variable that is read has a temporary file.
        Handle twin = hdf5::createTwin(file, hdf5::MemberOrder::ByName);
        const std::vector<std::string> path = namesInPath(dataset);
        forEachVariable(file, monitor, [&](Variable variable) {
            ArrayHeader header = readArrayHeader(variable.parts);
            // Finding a group's members means unpacking it. A suffix may follow its name.
            const bool isGroup =
                header.arrayClass == ArrayClass::Struct || header.arrayClass == ArrayClass::Sparse;
            const bool isWanted = !isGroup || path.empty() || path[0].starts_with(header.name);
            // The variable without a name holds the contents of objects.
            if (isWanted && !header.name.empty())
                ArrayWriter(std::move(variable), std::move(header), twin, 0, monitor).write();
        });
        return twin;
    }
};

} // namespace
} // namespace mat

const FileFormat& matFileFormat() {
    static const mat::MatFormat format;
    return format;
}

} // namespace lloydscope
