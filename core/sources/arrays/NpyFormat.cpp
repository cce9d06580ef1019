#include "core/base/Text.h"
#include "core/sources/Table.h"
#include "core/sources/arrays/ArraySource.h"
#include "core/sources/arrays/Npy.h"

#include <algorithm>

namespace lloydscope {
namespace npy {
namespace {

using array::NumberFormat;

/// Reads whole records, and picks fields from them. Its columns are the fields that are numbers.
class Records final : public RowSource {
public:
    Records(array::ByteReader bytes, const Header& header, SourceInfo info, const Monitor& monitor)
        : m_bytes(std::move(bytes)),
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
        if (field.isText())
            return readTexts(field, first, count);
        Annotation result;
        if (!field.format.isInteger()) {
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
            m_bytes(m_start + first * m_recordBytes, m_kept);
            m_firstKept = first;
        }
        std::vector<std::byte> records;
        for (std::int64_t done = 0; done < count; done += tile) {
            m_monitor.throwIfCancelled();
            const std::int64_t rows = std::min(tile, count - done);
            if (!keeps) {
                records.resize(rows * m_recordBytes);
                m_bytes(m_start + (first + done) * m_recordBytes, records);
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

    array::ByteReader m_bytes;
    std::int64_t m_start;
    std::int64_t m_recordBytes;
    const Monitor& m_monitor;
    std::vector<Field> m_columns;
    bool m_isExactInFloat;
    /// The records that were last read, since their other fields tend to follow.
    mutable std::vector<std::byte> m_kept;
    mutable std::int64_t m_firstKept = -1;
};

std::unique_ptr<RowSource> openRecords(const array::ByteReader& bytes, const Header& header,
                                       SourceInfo info, const Monitor& monitor) {
    const auto records = std::make_shared<Records>(bytes, header, info, monitor);
    auto table = std::make_unique<Table>(std::move(info), monitor);
    std::vector<std::string> skipped;
    for (const Field& field : header.fields) {
        if (field.kind == Field::Kind::Number) {
            table->addColumn(field.name, records, table->info().columns);
        } else if (field.isText() || field.kind == Field::Kind::Time) {
            const auto reader = [records, field](std::int64_t first, std::int64_t count) {
                return records->readField(field, first, count);
            };
            table->addAnnotation(field.name, reader, field.isText());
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

/// What numpy.save writes.
class NpyFormat final : public SingleMatrixFormat {
public:
    bool recognises(const std::string& name) const override {
        return headOf(name, signature.size()) == signature;
    }

private:
    MatrixShape measure(const std::string& name, const std::string& /*field*/,
                        const ReadOptions& /*reading*/) const override {
        const auto file = std::make_shared<const array::RawFile>(name);
        MatrixShape shape = measureArray(readHeader(readerOf(file)), file->size());
        shape.layout = "NumPy";
        shape.layoutType.kind = LayoutType::Kind::ArrayFile;
        return shape;
    }

    std::unique_ptr<RowSource> openMeasured(SourceInfo info,
                                            const Monitor& monitor) const override {
        const auto file = std::make_shared<const array::RawFile>(info.file);
        const Header header = readHeader(readerOf(file));
        const MatrixShape shape = measureArray(header, file->size());
        if (shape.obstacle || shape.rows != info.rows)
            throw Failure("it changed while it was being opened");
        return openArray(readerOf(file), header, std::move(info), monitor);
    }
};

} // namespace

MatrixShape measureArray(const Header& header, std::int64_t size) {
    if (auto obstacle = typeObstacle(header))
        return {.obstacle = std::move(obstacle)};
    array::Extent extent = storedExtent(header);
    if (header.isStructured)
        extent.push_back(1);
    MatrixShape shape =
        array::measureExtent(extent, {.isReversed = header.isFortranOrder && !header.isStructured});
    if (shape.obstacle)
        return shape;
    if (shape.rows * shape.columns > (size - header.start) / header.elementBytes)
        return {.obstacle = Obstacle{"is cut short", "Copy or download it again."}};
    if (header.isStructured)
        shape.columns = int(fieldsOf(header, Field::Kind::Number));
    return shape;
}

std::unique_ptr<RowSource> openArray(const array::ByteReader& bytes, const Header& header,
                                     SourceInfo info, const Monitor& monitor) {
    if (header.isStructured)
        return openRecords(bytes, header, std::move(info), monitor);
    const array::Element element{header.fields[0].format, header.elementBytes};
    const auto reader = [bytes, start = header.start](std::int64_t position,
                                                      std::span<std::byte> target) {
        bytes(start + position, target);
    };
    return array::openRows(array::openFlatStore(reader, storedExtent(header), element, monitor),
                           std::move(info), {.isReversed = header.isFortranOrder});
}

AnnotationReader openVector(const array::ByteReader& bytes, const Header& header,
                            const Monitor& monitor) {
    SourceInfo info;
    info.rows = header.shape[0];
    return std::bind_front(&Records::readField,
                           std::make_shared<Records>(bytes, header, std::move(info), monitor),
                           header.fields[0]);
}

} // namespace npy

const FileFormat& npyFileFormat() {
    static const npy::NpyFormat format;
    return format;
}

} // namespace lloydscope
