#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/Table.h"
#include "core/sources/arrays/ArraySource.h"
#include "core/sources/arrays/FlatStore.h"
#include "core/sources/text/Encoding.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lloydscope {
namespace npy {
namespace {

[[noreturn]] void refuseHeader() {
    throw Failure("its header is not that of a NumPy array");
}

std::string toUtf8(const std::u32string& text) {
    std::optional<std::string> utf8 =
        decodeText({reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char32_t)},
                   std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE");
    if (!utf8)
        throw Failure("it holds text that is not Unicode");
    return std::move(*utf8);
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

/// One value in each element. Nested fields and small arrays are spelled out: "hit.xyz[2]".
struct Field {
    enum class Kind { Number, Time, Bytes, Unicode, Complex, Object, Opaque };

    std::string name;
    Kind kind = Kind::Opaque;
    /// Of a number, of the count that stands for a time, or of one letter.
    array::NumberFormat format = {};
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
};

struct Header {
    array::Extent shape;
    bool isFortranOrder = false;
    bool isStructured = false;
    std::vector<Field> fields; ///< One, without a name, unless the array is structured.
    std::int64_t elementBytes = 0;
    std::int64_t start = 0; ///< Of the elements in the file.
};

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
    const Literal dictionary = LiteralParser(text).value(0);
    Header header;
    header.shape = extentFrom(dictionary.at("shape"));
    header.isFortranOrder = dictionary.at("fortran_order").as(Literal::Kind::Integer).integer != 0;
    header.isStructured = dictionary.at("descr").kind != Literal::Kind::Text;
    header.start = lengthAt + std::ssize(digits) + length;
    FieldLister(header).add("", dictionary.at("descr"), {});
    return header;
}

/// Reads whole records, and picks fields from them. Its columns are the fields that are numbers.
class Records final : public RowSource {
public:
    Records(std::shared_ptr<const array::RawFile> file, const Header& header, SourceInfo info,
            const Monitor& monitor)
        : m_file(std::move(file)),
          m_start(header.start),
          m_recordBytes(header.elementBytes),
          m_monitor(monitor) {
        std::ranges::copy_if(header.fields, std::back_inserter(m_columns),
                             [](const Field& field) { return field.kind == Field::Kind::Number; });
        info.columns = int(m_columns.size());
        describe() = std::move(info);
        m_isExactInFloat =
            std::ranges::all_of(m_columns, &NumberFormat::isExactInFloat, &Field::format);
    }

    bool isExactInFloat() const override { return m_isExactInFloat; }
    void read(std::int64_t first, std::int64_t count, double* values) override {
        readNumbers(m_columns, first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readNumbers(m_columns, first, count, values);
    }
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        return readField(m_columns.at(column), first, count);
    }

    Annotation readField(Field field, std::int64_t first, std::int64_t count) const {
        if (field.kind == Field::Kind::Bytes || field.kind == Field::Kind::Unicode)
            return readTexts(field, first, count);
        Annotation result;
        if (field.format.kind == NumberFormat::Kind::Float) {
            if (field.format.isExactInFloat())
                result.type = Annotation::Type::Float32;
            result.numbers.resize(count);
            readNumbers({&field, 1}, first, count, result.numbers.data());
            return result;
        }
        const bool mayOverflow =
            field.format.kind == NumberFormat::Kind::Unsigned && field.bytes == 8;
        if (mayOverflow)
            field.format.kind = NumberFormat::Kind::Signed;
        result.type = Annotation::Type::Integer;
        result.codes.resize(count);
        readNumbers({&field, 1}, first, count, result.codes.data());
        if (!mayOverflow || std::ranges::all_of(result.codes, [](auto code) { return code >= 0; }))
            return result;
        std::vector<std::string> digits;
        digits.reserve(count);
        for (const std::int64_t code : result.codes)
            digits.push_back(std::to_string(std::uint64_t(code)));
        return Annotation::fromTexts(digits);
    }

private:
    /// Calls `use` with some records, how many came before them, and their number.
    template <typename Use>
    void visit(std::int64_t first, std::int64_t count, const Use& use) const {
        requireRows(first, count);
        const std::int64_t tile = std::max<std::int64_t>(1, (256 << 10) / m_recordBytes);
        const bool keeps = count * m_recordBytes <= 16 << 20;
        if (keeps && (first != m_firstKept || count * m_recordBytes != std::ssize(m_kept))) {
            m_firstKept = -1;
            m_kept.resize(count * m_recordBytes);
            m_file->read(m_start + first * m_recordBytes, m_kept);
            m_firstKept = first;
        }
        std::vector<std::byte> records;
        for (std::int64_t done = 0; done < count; done += tile) {
            m_monitor.throwIfCancelled();
            const std::int64_t rows = std::min(tile, count - done);
            if (!keeps) {
                records.resize(rows * m_recordBytes);
                m_file->read(m_start + (first + done) * m_recordBytes, records);
            }
            use(keeps ? m_kept.data() + done * m_recordBytes : records.data(), done, rows);
        }
    }

    template <typename T>
    void readNumbers(std::span<const Field> fields, std::int64_t first, std::int64_t count,
                     T* values) const {
        const std::int64_t width = std::ssize(fields);
        visit(first, count, [&](const std::byte* records, std::int64_t done, std::int64_t rows) {
            for (std::int64_t column = 0; column < width; ++column) {
                convert(fields[column].format, records + fields[column].offset, {m_recordBytes},
                        {rows}, {values + done * width + column, {width}});
            }
        });
    }

    Annotation readTexts(const Field& field, std::int64_t first, std::int64_t count) const {
        std::vector<std::string> texts;
        std::vector<std::int32_t> letters(field.bytes / field.format.bytes);
        visit(first, count, [&](const std::byte* records, std::int64_t, std::int64_t rows) {
            for (std::int64_t row = 0; row < rows; ++row) {
                convert(field.format, records + row * m_recordBytes + field.offset,
                        {field.format.bytes}, {std::ssize(letters)}, {letters.data(), {1}});
                const auto end = std::ranges::find(letters, 0);
                texts.push_back(field.kind == Field::Kind::Bytes ? std::string(letters.begin(), end)
                                                                 : toUtf8({letters.begin(), end}));
            }
        });
        return Annotation::fromTexts(texts);
    }

    std::shared_ptr<const array::RawFile> m_file;
    std::int64_t m_start;
    std::int64_t m_recordBytes;
    const Monitor& m_monitor;
    std::vector<Field> m_columns;
    bool m_isExactInFloat;
    /// The records that were last read, since their other fields tend to follow.
    mutable std::vector<std::byte> m_kept;
    mutable std::int64_t m_firstKept = -1;
};

/// A structured array as a table of `info.rows` rows: numbers are its columns, and texts and times
/// its annotations. `monitor` outlives the source.
std::unique_ptr<RowSource> openRecords(const std::shared_ptr<const array::RawFile>& file,
                                       const Header& header, SourceInfo info,
                                       const Monitor& monitor) {
    const auto records = std::make_shared<Records>(file, header, info, monitor);
    auto table = std::make_unique<Table>(std::move(info), monitor);
    std::vector<std::string> skipped;
    for (const Field& field : header.fields) {
        const bool isText = field.kind == Field::Kind::Bytes || field.kind == Field::Kind::Unicode;
        if (field.kind == Field::Kind::Number) {
            table->addColumn(field.name, records, table->info().columns);
        } else if (isText || field.kind == Field::Kind::Time) {
            const auto reader = [records, field](std::int64_t first, std::int64_t count) {
                return records->readField(field, first, count);
            };
            table->addAnnotation(field.name, reader, isText);
        } else {
            skipped.push_back(field.name);
        }
    }
    if (!skipped.empty()) {
        table->describe().notes.push_back(
            "Fields that hold neither real numbers nor text are skipped: " + formatList(skipped) +
            ".");
    }
    return table;
}

std::int64_t fieldsOf(const Header& header, Field::Kind kind) {
    return std::ranges::count(header.fields, kind, &Field::kind);
}

array::Extent storedExtent(const Header& header) {
    const array::Extent& shape = header.shape;
    return header.isFortranOrder ? array::Extent(shape.rbegin(), shape.rend()) : shape;
}

std::optional<Obstacle> typeObstacle(const Header& header) {
    if (fieldsOf(header, Field::Kind::Object) > 0) {
        return Obstacle{"holds pickled Python objects",
                        "Convert the array to numbers, with astype(float), and save it again."};
    }
    if (header.isStructured && header.isFortranOrder && header.shape.size() > 1)
        return Obstacle{"holds a grid of records in Fortran order", "Save its ravel() instead."};
    if (fieldsOf(header, Field::Kind::Number) > 0)
        return std::nullopt;
    if (fieldsOf(header, Field::Kind::Complex) > 0) {
        return Obstacle{"holds complex numbers", "Save their magnitudes, or their real and "
                                                 "imaginary parts, as an array of their own."};
    }
    if (fieldsOf(header, Field::Kind::Time) > 0)
        return Obstacle{"holds dates or durations", "Save them as numbers, of seconds or days."};
    const bool hasText =
        fieldsOf(header, Field::Kind::Bytes) + fieldsOf(header, Field::Kind::Unicode) > 0;
    return Obstacle{hasText ? "holds text" : "holds no numbers", "Save an array of numbers."};
}

MatrixShape measureHeader(const Header& header, std::int64_t fileBytes) {
    if (auto obstacle = typeObstacle(header))
        return {.obstacle = std::move(obstacle)};
    array::Extent extent = storedExtent(header);
    if (header.isStructured)
        extent.push_back(1);
    MatrixShape shape =
        array::measureExtent(extent, {.isReversed = header.isFortranOrder && !header.isStructured});
    if (shape.obstacle)
        return shape;
    if (shape.rows * shape.columns > (fileBytes - header.start) / header.elementBytes)
        return {.obstacle = Obstacle{"is cut short", "Copy or download it again."}};
    if (header.isStructured)
        shape.columns = int(fieldsOf(header, Field::Kind::Number));
    return shape;
}

/// What numpy.save writes.
class NpyFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& name) const override {
        const array::RawFile file(name);
        return file.size() >= std::ssize(signature) &&
               bytesAt(file, 0, signature.size()) == signature;
    }

private:
    MatrixShape measure(const std::string& name, const std::string& /*field*/,
                        const ReadOptions& /*reading*/) const override {
        const array::RawFile file(name);
        MatrixShape shape = measureHeader(readHeader(file), file.size());
        shape.layout = "NumPy";
        shape.layoutType.kind = LayoutType::Kind::ArrayFile;
        return shape;
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const auto file = std::make_shared<const array::RawFile>(info.file);
        const Header header = readHeader(*file);
        const MatrixShape shape = measureHeader(header, file->size());
        if (shape.obstacle || shape.rows != info.rows)
            throw Failure("it changed while it was being opened");
        if (header.isStructured)
            return openRecords(file, header, std::move(info), monitor);
        const auto reader = [file, start = header.start](std::int64_t position,
                                                         std::span<std::byte> bytes) {
            file->read(start + position, bytes);
        };
        const array::Element element{header.fields[0].format, header.elementBytes};
        return array::openRows(array::openFlatStore(reader, storedExtent(header), element, monitor),
                               std::move(info), {.isReversed = header.isFortranOrder});
    }
};

} // namespace
} // namespace npy

const FileFormat& npyFileFormat() {
    static const npy::NpyFormat format;
    return format;
}

} // namespace lloydscope
