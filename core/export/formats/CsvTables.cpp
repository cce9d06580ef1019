#include "core/base/Text.h"
#include "core/export/Csv.h"
#include "core/export/ExportJob.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/RowSource.h"
#include "core/raster/PixelGrid.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/text/Rows.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <unordered_set>

namespace lloydscope::formats {
namespace {

using CsvCells = std::vector<std::string>;

char separatorFor(const std::string& file) {
    return extensionOf(file) == ".tsv" ? '\t' : ',';
}

/// The first line of a CSV export, without the quotes and apostrophes that writing has added.
CsvCells headerOf(const ExistingFile& file) {
    std::ifstream input(file.path, std::ios::binary);
    const char separator = separatorFor(file.path);
    CsvCells cells(1);
    bool isQuoted = false;
    // Somebody else's file may have no end of line at all.
    std::int64_t left = 1 << 26;
    for (char letter = 0; left-- > 0 && input.get(letter) && (isQuoted || letter != '\n');) {
        if (letter == '"' && isQuoted && input.peek() == '"')
            cells.back() += char(input.get());
        else if (letter == '"')
            isQuoted = !isQuoted;
        else if (letter == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += letter;
    }
    for (std::string& cell : cells) {
        const std::size_t first = cell.find_first_not_of(" \t\r\n", 1);
        if (cell.starts_with('\'') && first != cell.npos &&
            std::string_view("=+-@").find(cell[first]) != cell.npos)
            cell.erase(0, 1);
    }
    return cells;
}

/// The header without the clusters' names, and the annotation that may follow them.
CsvCells headerWithoutNames(const ExistingFile& file) {
    CsvCells header = headerOf(file);
    for (std::size_t last = 1; file.clustersHaveNames && last <= 2 && last < header.size();
         ++last) {
        if (header[header.size() - last].starts_with(labelColumnName(file.request, file.source) +
                                                     "_name") &&
            (last == 1 || header.back().starts_with(OwnAnnotation().name)))
            return {header.begin(), header.end() - std::ptrdiff_t(last)};
    }
    return header;
}

/// As writeCsv(), with the result's annotation as a last column. `sourceRows` are those of the
/// lines, or null if those are all rows.
void writeAnnotatedCsv(ExportJob& job, CsvCells header, const std::vector<std::int64_t>* sourceRows,
                       const std::function<void(CsvText& csv, std::int64_t sourceRow)>& fill) {
    const OwnAnnotation* annotation = job.result().annotation.get();
    if (annotation != nullptr) {
        header.push_back(freeName(annotation->name, [&](const std::string& name) {
            return std::ranges::count(header, name) > 0;
        }));
        if (header.back() != annotation->name)
            job.warn("The name '" + annotation->name + "' is taken, so the annotation is '" +
                     header.back() + "'.");
    }
    const std::int64_t lines =
        sourceRows != nullptr ? std::ssize(*sourceRows) : job.info().source.rows;
    writeCsv(job, header, lines, [&](CsvText& csv, std::int64_t line) {
        const std::int64_t row = sourceRows != nullptr ? (*sourceRows)[line] : line;
        fill(csv, row);
        if (annotation != nullptr)
            csv.addText(annotation->nameOf(row));
    });
}

CsvCells labelsHeader(const std::vector<GridColumn>& grid, bool rowsHaveNames) {
    CsvCells header{rowsHaveNames ? "name" : "row", "label", "distance"};
    if (rowsHaveNames)
        header.emplace_back("row"); // Names need not be unique.
    for (const GridColumn& column : grid)
        header.push_back(column.title);
    return header;
}

void writeLabels(ExportJob& job) {
    job.tryRowNames();
    job.tryDistances();
    const std::optional<Annotation>& names = job.details().rowNames;
    const std::vector<double>& distances = job.details().distances;
    const std::vector<std::int32_t>& labels = job.labels();
    const std::vector<GridColumn> grid = gridColumns(job.info().source);

    CsvCells header = labelsHeader(grid, names.has_value());
    const ClusterNames& clusters = job.result().names;
    if (!clusters.empty())
        header.emplace_back("cluster_name");

    const std::vector<std::int64_t> selected = job.selectedRows();
    const std::vector<std::int64_t>& leftOut = job.info().rowsLeftOut;
    writeAnnotatedCsv(job, header, job.request().selection ? &selected : nullptr,
                      [&](CsvText& csv, std::int64_t row) {
                          if (names)
                              csv.addValue(*names, row);
                          else
                              csv.addInteger(row);
                          csv.addInteger(labels[row]);
                          if (labels[row] >= 0 && !distances.empty())
                              csv.addNumber(distances[matrixRowOf(row, leftOut)]);
                          else
                              csv.addEmpty();
                          if (names)
                              csv.addInteger(row);
                          for (const GridColumn& column : grid)
                              csv.addNumber(column.at(row));
                          if (!clusters.empty())
                              csv.addText(clusterName(clusters, labels[row]));
                      });
}

bool hasLabelsHeader(const ExistingFile& file) {
    const CsvCells header = headerWithoutNames(file);
    const std::vector<GridColumn> grid = gridColumns(file.source);
    return header == labelsHeader(grid, true) || header == labelsHeader(grid, false);
}

void writeCentroids(ExportJob& job) {
    const DatasetInfo& info = job.info();
    const Snapshot& shown = job.result().shown;
    const int columns = info.columns();
    CsvCells header{"cluster", "count"};
    for (int column = 0; column < columns; ++column)
        header.push_back(info.columnName(column));
    const ClusterNames& names = job.result().names;
    if (!names.empty())
        header.emplace_back("cluster_name");
    writeCsv(job, header, job.k(), [&](CsvText& csv, std::int64_t cluster) {
        csv.addInteger(cluster);
        csv.addInteger(shown.counts[cluster]);
        for (const double value : info.inSourceUnits(shown.centroids.slice(cluster, 1)))
            csv.addNumber(value);
        if (!names.empty())
            csv.addText(clusterName(names, int(cluster)));
    });
}

bool hasCentroidsHeader(const ExistingFile& file) {
    const CsvCells header = headerWithoutNames(file);
    if (header.size() < 3 || header[0] != "cluster" || header[1] != "count")
        return false;
    // Only the last column is compared, since one that a user adds comes last.
    bool isKnown = header.back() == "PC " + std::to_string(header.size() - 2);
    for (int column = 0; column < file.source.columns && !isKnown; ++column)
        isKnown = header.back() == file.source.columnName(column);
    return isKnown;
}

// A line per column of the source: that is how spectra are plotted, and a spreadsheet has no room
// for 30,000 genes side by side.
void writeMeans(ExportJob& job) {
    job.fetchAllMeans();
    const std::vector<double>& means = job.details().means;
    const SourceInfo& source = job.info().source;
    const Axis* axis = source.spectralAxis();
    const bool hasValues = axis != nullptr && !axis->values.empty();
    const bool hasNames = !source.columnNames.empty();

    CsvCells header;
    if (hasNames)
        header.emplace_back("column");
    if (hasValues || !hasNames)
        header.push_back(axis != nullptr ? axisHeading(*axis, hasValues ? "axis" : "column")
                                         : "column");
    for (int cluster = 0; cluster < job.k(); ++cluster)
        header.push_back("cluster " + std::to_string(cluster));
    for (const auto& [cluster, name] : job.result().names)
        header[header.size() - job.k() + cluster] += ": " + name;

    writeCsv(job, header, source.columns, [&](CsvText& csv, std::int64_t column) {
        if (hasNames)
            csv.addText(source.columnNames[column]);
        if (hasValues)
            csv.addNumber(axis->values[column]);
        else if (!hasNames)
            csv.addInteger(column);
        for (std::int64_t cluster = 0; cluster < job.k(); ++cluster)
            csv.addNumber(means[cluster * source.columns + column]);
    });
}

bool hasMeansHeader(const ExistingFile& file) {
    const CsvCells header = headerOf(file);
    const auto isCluster = [&](const std::string& cell, std::ptrdiff_t cluster) {
        const std::string title = "cluster " + std::to_string(cluster);
        return cell == title || (file.clustersHaveNames && cell.starts_with(title + ": "));
    };
    const std::ptrdiff_t first = header.size() > 1 && isCluster(header[1], 0) ? 1 : 2;
    for (std::ptrdiff_t index = first; index < std::ssize(header); ++index) {
        if (!isCluster(header[index], index - first))
            return false;
    }
    return std::ssize(header) > first;
}

using Type = Annotation::Type;

/// A numeric column or an annotation.
struct Field {
    bool isAnnotation = false;
    int index = 0;
    Type type = Type::Text;
    /// Of the current block; empty for a numeric column whose doubles are exact.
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

    CsvCells header() const {
        const SourceInfo& info = m_source.info();
        CsvCells names;
        names.reserve(m_fields.size() + 1);
        for (const Field& field : m_fields) {
            names.push_back(field.isAnnotation ? info.annotations[field.index].name
                                               : info.columnName(field.index));
        }
        return names;
    }

    void add(CsvText& csv, std::int64_t sourceRow) {
        if (sourceRow == m_first + m_count)
            readFrom(sourceRow);
        const std::int64_t row = sourceRow - m_first;
        for (const Field& field : m_fields) {
            if (field.values.size() > 0) {
                csv.addValue(field.values, row);
                continue;
            }
            // Of several files, a later one may have a wider type.
            const double value = m_values[row * m_columns + field.index];
            if (field.type == Type::Float32 && double(float(value)) == value)
                csv.addNumber(float(value));
            else
                csv.addNumber(value);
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

    CsvCells header() const {
        CsvCells names = m_rows.header();
        if (isStack())
            names.push_back(m_source.info().annotations.back().name);
        return names;
    }

    void add(CsvText& csv, std::int64_t sourceRow) {
        m_rows.next([&](std::string_view text, bool isValue) { csv.addText(text, isValue); });
        if (!isStack())
            return;
        constexpr std::int64_t block = 1 << 16;
        const SourceInfo& info = m_source.info();
        if (sourceRow % block == 0) {
            m_files = m_source.readAnnotation(int(info.annotations.size()) - 1, sourceRow,
                                              std::min(block, info.rows - sourceRow));
        }
        csv.addValue(m_files, sourceRow % block);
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
    CsvCells header = rows.header();
    header.push_back(labelColumnName(job.request(), source.info()));
    if (job.request().column.empty() && header.back() != "cluster")
        job.warn("The table has a column 'cluster', so the new one is '" + header.back() + "'.");
    const ClusterNames& names = job.result().names;
    if (!names.empty()) {
        header.push_back(freeName(header.back() + "_name", [&](const std::string& name) {
            return std::ranges::count(header, name) > 0;
        }));
    }
    writeAnnotatedCsv(job, header, nullptr, [&](CsvText& csv, std::int64_t row) {
        rows.add(csv, row);
        csv.addInteger(labels[row]);
        if (!names.empty())
            csv.addText(clusterName(names, labels[row]));
    });
}

void writeTable(ExportJob& job) {
    if (TypedRows::suits(job.source().info()))
        writeTableOf<TypedTableRows>(job);
    else
        writeTableOf<TableRows>(job);
}

bool hasTableHeader(const ExistingFile& file) {
    const CsvCells header = headerWithoutNames(file);
    const SourceInfo& source = file.source;
    // A table in text keeps its header: an unnamed first column, and one name for its vectors.
    const std::string first = source.columnName(0);
    std::unordered_set<std::string> own{"", "Unnamed: 0", first.substr(0, first.rfind("[0]"))};
    for (int column = 0; column < source.columns; ++column)
        own.insert(source.columnName(column));
    for (const AnnotationInfo& annotation : source.annotations)
        own.insert(annotation.name);
    return header.size() > 1 && header.back() == labelColumnName(file.request, source) &&
           std::all_of(header.begin(), header.end() - 1,
                       [&](const std::string& cell) { return own.contains(cell); });
}

std::string tableObjection(const SourceInfo& source) {
    // A table whose columns are headed by wavelengths counts as spectra.
    const bool hasHeadings =
        source.subject == Subject::Spectra && !source.columnNames.empty() && source.grid().empty();
    return source.subject == Subject::Table || hasHeadings ? "" : "The source is not a table.";
}

void writeMap(ExportJob& job) {
    if (extensionOf(job.request().file) == ".npy")
        writeMapAsNpy(job);
    else
        writeMapAsCsv(job);
}

} // namespace

void writeCsv(ExportJob& job, const CsvCells& header, std::int64_t lines,
              const std::function<void(CsvText& csv, std::int64_t index)>& fill) {
    const std::string& file = job.request().file;
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        CsvText csv(separatorFor(file), header);
        for (std::int64_t index = 0; index < lines; ++index) {
            fill(csv, index);
            csv.endLine();
            if (csv.text().size() >= 1 << 19) {
                append(csv.text());
                csv.text().clear();
                job.monitor().report(Phase::Writing, double(index) / double(lines));
            }
        }
        append(csv.text());
        job.monitor().report(Phase::Writing, 1);
        if (csv.guarded() > 0) {
            job.warn(file + " has an apostrophe in front of " + formatCount(csv.guarded(), "text") +
                     " that a spreadsheet would run as a formula. Remove it to match names.");
        }
    });
}

void writeMapAsCsv(ExportJob& job) {
    const RowMap& map = job.map();
    job.tryRowNames();
    const std::optional<Annotation>& names = job.details().rowNames;
    const ClusterNames& clusters = job.result().names;
    const bool hasRun = job.result().run != nullptr;
    CsvCells header{names ? "name" : "row", "x", "y", "z"};
    header.resize(1 + map.options.dimensions);
    if (hasRun)
        header.emplace_back("label");
    if (names)
        header.emplace_back("row");
    if (!clusters.empty())
        header.emplace_back("cluster_name");

    LeftOutCursor cursor(job.info().rowsLeftOut);
    std::int64_t kept = 0;
    writeAnnotatedCsv(job, header, nullptr, [&](CsvText& csv, std::int64_t row) {
        if (names)
            csv.addValue(*names, row);
        else
            csv.addInteger(row);
        const bool isLeftOut = cursor.skips(row);
        for (int axis = 0; axis < map.options.dimensions; ++axis)
            csv.addNumber(isLeftOut ? std::nanf("") : map.at(kept, axis));
        kept += isLeftOut ? 0 : 1;
        if (hasRun)
            csv.addInteger(job.labels()[row]);
        if (names)
            csv.addInteger(row);
        if (!clusters.empty())
            csv.addText(clusterName(clusters, job.labels()[row]));
    });
}

ExportFormat mapFormat() {
    return {.name = "map",
            .label = "Map (CSV or NumPy)",
            .help = "Each row's place on the map.",
            .extensions = {".csv", ".tsv", ".npy"},
            .holdsMap = true,
            .write = writeMap};
}

ExportFormat tableFormat() {
    return {.name = "table",
            .label = "Table with a cluster column (CSV)",
            .help = "The whole table, and each row's cluster.",
            .extensions = {".csv", ".tsv"},
            .objection = tableObjection,
            .takesColumn = true,
            .write = writeTable,
            .hasSameShape = hasTableHeader};
}

ExportFormat labelsFormat() {
    return {.name = "labels",
            .label = "Labels (CSV)",
            .help = "Each row's name, cluster and distance to its centroid.",
            .extensions = {".csv", ".tsv"},
            .write = writeLabels,
            .hasSameShape = hasLabelsHeader};
}

ExportFormat centroidsFormat() {
    return {.name = "centroids",
            .label = "Centroids (CSV)",
            .help = "Each cluster's size and centroid, as prepared.",
            .extensions = {".csv", ".tsv"},
            .write = writeCentroids,
            .hasSameShape = hasCentroidsHeader};
}

ExportFormat meansFormat() {
    return {.name = "means",
            .label = "Cluster means or mean spectra (CSV)",
            .help = "Each cluster's means in the source's units, on the source's axis.",
            .extensions = {".csv", ".tsv"},
            .write = writeMeans,
            .hasSameShape = hasMeansHeader};
}

} // namespace lloydscope::formats
