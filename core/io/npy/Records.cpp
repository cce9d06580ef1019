#include "core/io/npy/Records.h"

#include "core/data/Text.h"
#include "core/io/Table.h"
#include "core/io/hdf5/Hdf5.h"
#include "core/io/npy/Literal.h"

#include <algorithm>

namespace lloydscope::npy {
namespace {

using array::NumberFormat;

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
        if (first < 0 || count < 0 || count > info().rows - first)
            throw hdf5::Failure("there are no such rows");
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

} // namespace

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

} // namespace lloydscope::npy
