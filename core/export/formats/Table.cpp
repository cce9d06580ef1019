#include "core/analysis/SourceBlocks.h"
#include "core/export/CsvWriter.h"
#include "core/export/Formats.h"
#include "core/export/Naming.h"
#include "core/io/TypedRows.h"
#include "core/io/WholeAnnotation.h"

#include <cmath>

namespace lloydscope::formats {
namespace {

using Type = Annotation::Type;

/// A numeric column or an annotation.
struct Field {
    bool isAnnotation = false;
    int index = 0;
    Type type = Type::Text;
    /// Of the current block; empty for a numeric column whose doubles say it all.
    Annotation values = {};

    /// A numeric column is text where its integers pass int64.
    bool isWhole() const { return type == Type::Integer || type == Type::Text; }
};

/// In the order in which the table has them.
std::vector<Field> fieldsOf(RowSource& source, const Monitor& monitor) {
    const SourceInfo& info = source.info();
    std::vector<Field> fields;
    fields.reserve(info.annotations.size() + info.columns);
    for (int index = 0; index < std::ssize(info.annotations); ++index)
        fields.push_back({true, index});
    for (int index = 0; index < info.columns; ++index) {
        monitor.throwIfCancelled();
        fields.push_back({false, index, source.readColumn(index, 0, 1).type});
    }
    std::ranges::stable_sort(fields, {}, [&](const Field& field) {
        return field.isAnnotation ? info.annotations[field.index].position : field.index;
    });
    return fields;
}

/// Gives rows in rising order, reading a block of them at a time.
class TableRows {
public:
    TableRows(RowSource& source, const Monitor& monitor)
        : m_source(source),
          m_monitor(monitor),
          m_columns(source.info().columns),
          m_blockRows(std::min(sourceBlockRows(source), annotationBlockRows(source))),
          m_fields(fieldsOf(source, monitor)) {}

    std::vector<std::string> header() const {
        const SourceInfo& info = m_source.info();
        std::vector<std::string> names;
        names.reserve(m_fields.size() + 1);
        for (const Field& field : m_fields) {
            names.push_back(field.isAnnotation ? info.annotations[field.index].name
                                               : info.columnName(field.index));
        }
        return names;
    }

    void add(CsvLine& line, std::int64_t sourceRow) {
        if (sourceRow == m_first + m_count)
            readFrom(sourceRow);
        const std::int64_t row = sourceRow - m_first;
        for (const Field& field : m_fields) {
            if (field.values.size() > 0) {
                line.addValue(field.values, row);
                continue;
            }
            // Of several files, a later one may have a wider type.
            const double value = m_values[row * m_columns + field.index];
            if (field.type == Type::Float32 && double(float(value)) == value)
                line.addNumber(float(value));
            else
                line.addNumber(value);
        }
    }

private:
    void readFrom(std::int64_t first) {
        m_first = first;
        m_count = std::min(m_blockRows, m_source.info().rows - first);
        m_values.resize(m_count * m_columns);
        m_source.read(first, m_count, m_values.data());
        for (Field& field : m_fields) {
            m_monitor.throwIfCancelled();
            if (field.isAnnotation)
                field.values = m_source.readAnnotation(field.index, first, m_count);
            else if (field.isWhole() && mayHaveLostDigits(field.index))
                field.values = m_source.readColumn(field.index, first, m_count);
            else
                field.values = {};
        }
    }

    bool mayHaveLostDigits(int column) const {
        for (std::int64_t row = 0; row < m_count; ++row) {
            if (std::abs(m_values[row * m_columns + column]) >= 0x1p53)
                return true;
        }
        return false;
    }

    RowSource& m_source;
    const Monitor& m_monitor;
    std::int64_t m_columns;
    std::int64_t m_blockRows;
    std::vector<Field> m_fields;
    std::vector<double> m_values;
    std::int64_t m_first = 0;
    std::int64_t m_count = 0;
};

/// The same for a table in text, whose cells come back as they were typed.
class TypedTableRows {
public:
    TypedTableRows(RowSource& source, const Monitor& monitor)
        : m_source(source), m_rows(source.info(), monitor) {}

    std::vector<std::string> header() const {
        std::vector<std::string> names = m_rows.header();
        if (isStack())
            names.push_back(m_source.info().annotations.back().name);
        return names;
    }

    void add(CsvLine& line, std::int64_t sourceRow) {
        m_rows.next([&](std::string_view text, bool isValue) { line.addText(text, isValue); });
        if (!isStack())
            return;
        constexpr std::int64_t block = 1 << 16;
        const SourceInfo& info = m_source.info();
        if (sourceRow % block == 0) {
            m_files = m_source.readAnnotation(int(info.annotations.size()) - 1, sourceRow,
                                              std::min(block, info.rows - sourceRow));
        }
        line.addValue(m_files, sourceRow % block);
    }

private:
    /// The last annotation of several files tells where a row comes from.
    bool isStack() const { return !m_source.info().moreFiles.empty(); }

    RowSource& m_source;
    TypedRows m_rows;
    Annotation m_files;
};

template <typename Rows>
void writeTableOf(ExportJob& job) {
    RowSource& source = job.source();
    const std::vector<std::int32_t>& labels = job.labels();
    Rows rows(source, job.monitor());
    std::vector<std::string> header = rows.header();
    header.push_back(labelColumnName(
        job.request(), [&](const std::string& name) { return hasColumn(source.info(), name); }));
    if (job.request().column.empty() && header.back() != "cluster")
        job.warn("The table has a column 'cluster', so the new one is '" + header.back() + "'.");
    const ClusterNames& names = job.result().names;
    if (!names.empty()) {
        header.push_back(freeName(header.back() + "_name", [&](const std::string& name) {
            return std::ranges::count(header, name) > 0;
        }));
    }
    writeCsv(job, header, std::ssize(labels), [&](CsvLine& line, std::int64_t row) {
        rows.add(line, row);
        line.addInteger(labels[row]);
        if (!names.empty())
            line.addText(clusterName(names, labels[row]));
    });
}

} // namespace

void writeTable(ExportJob& job) {
    if (TypedRows::suits(job.source().info()))
        writeTableOf<TypedTableRows>(job);
    else
        writeTableOf<TableRows>(job);
}

} // namespace lloydscope::formats
