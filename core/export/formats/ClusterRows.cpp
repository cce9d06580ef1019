#include "core/base/Text.h"
#include "core/export/ExportJob.h"
#include "core/export/formats/AnnDataParts.h"
#include "core/matrix/RowSource.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/text/Rows.h"
#include "core/store/Hdf5Output.h"

#include <set>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

using Rows = std::span<const std::int64_t>;

class RowsWriter {
public:
    RowsWriter(RowSource& source, Rows rows, DiskFile& file, Monitor& monitor)
        : m_source(source), m_info(source.info()), m_rows(rows), m_file(file), m_monitor(monitor) {}

    template <typename T>
    void writeValues() {
        if (m_source.storedValues())
            writeSparse<T>();
        else
            writeDense<T>();
    }

    /// `own` may be null.
    void writeAnnotations(const OwnAnnotation* own) {
        const Handle group = createGroup(m_file, "/annotations");
        std::string rowNames;
        // A table may be stored row by row. Other sources have each annotation by itself.
        std::vector<Annotation> together;
        if (m_info.subject == Subject::Table || TypedRows::suits(m_info))
            together = readAnnotationsAt(m_source, m_rows, m_monitor);
        for (int index = 0; index < std::ssize(m_info.annotations); ++index) {
            const AnnotationInfo& annotation = m_info.annotations[index];
            const auto read = [&](std::int64_t first, std::int64_t count) {
                return m_source.readAnnotation(index, first, count);
            };
            add(annotation.name, annotation.position,
                together.empty() ? pick(read) : together[index]);
            if (index == m_info.rowNames)
                rowNames = m_order.back();
        }
        addLongIntegers();
        for (const GridColumn& column : gridColumns(m_info)) {
            Annotation places;
            for (const std::int64_t row : m_rows)
                places.numbers.push_back(column.at(row));
            addOwn(column.title, places);
        }
        if (own != nullptr) {
            Annotation groups = own->values();
            keepRows(groups, m_rows);
            addOwn(own->name, groups);
        }
        addOwn("source_row", {Annotation::Type::Integer, {}, {m_rows.begin(), m_rows.end()}, {}});
        link(m_order.back(), "/source_rows");
        if (!rowNames.empty())
            link(rowNames, "/row_names");
        writeText(group, "row_names", rowNames);
        writeTexts(group, "order", m_order);
    }

private:
    /// Calls `use(first, count, rows)` for each block of the source that holds some of the rows.
    template <typename Use>
    void forEachBlock(const Use& use) {
        const std::int64_t block = sourceBlockRows(m_source);
        for (auto next = m_rows.begin(); next != m_rows.end();) {
            const std::int64_t first = *next / block * block;
            m_monitor.report(Phase::Writing, 0.9 * double(first) / double(m_info.rows));
            const auto end = std::lower_bound(next, m_rows.end(), first + block);
            use(first, std::min(block, m_info.rows - first), Rows(next, end));
            next = end;
        }
    }

    template <typename T>
    void writeDense() {
        const std::int64_t columns = m_info.columns;
        ArrayWriter writer(m_file, "/values", nativeType<T>(), {m_rows.size(), hsize_t(columns)},
                           m_monitor);
        // The writer may flush so much of the earlier blocks with any later one.
        const std::size_t heldBack =
            std::min(m_rows.size() * columns * sizeof(T), 3 * ArrayWriter::batchBytes);
        std::vector<T> block;
        std::vector<T> picked;
        forEachBlock([&](std::int64_t first, std::int64_t count, Rows rows) {
            block.resize(count * columns);
            m_source.read(first, count, block.data());
            for (const std::int64_t row : rows) {
                const auto start = block.begin() + (row - first) * columns;
                picked.insert(picked.end(), start, start + columns);
            }
            if (m_info.subject == Subject::Table)
                noteLongNumbers(picked);
            m_file.reserve(1.01 * double(picked.size() * sizeof(T) + heldBack));
            writer.append(picked);
            picked.clear();
        });
    }

    template <typename T>
    void writeSparse() {
        const Handle group =
            createSparseGroup(m_file, "/values", std::ssize(m_rows), m_info.columns);
        SparseWriter<T, std::int32_t, std::int64_t> writer(group, m_file, m_monitor);
        SparseRows block;
        forEachBlock([&](std::int64_t first, std::int64_t count, Rows rows) {
            m_source.readSparse(first, count, block);
            writer.append(block, first, rows);
        });
        writer.finish();
    }

    template <typename T>
    void noteLongNumbers(const std::vector<T>& values) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (std::abs(values[index]) >= 0x1p53)
                m_longColumns.insert(int(index % m_info.columns));
        }
    }

    /// The matrix of doubles rounds a table's 64-bit IDs and times, so they also become
    /// annotations.
    void addLongIntegers() {
        for (const int column : m_longColumns) {
            if (m_source.readColumn(column, 0, 1).isFloat())
                continue;
            addOwn(m_info.columnName(column) + " (exact)",
                   pick([&](std::int64_t first, std::int64_t count) {
                       return m_source.readColumn(column, first, count);
                   }));
        }
    }

    Annotation pick(const AnnotationReader& read) const {
        Annotation values = readWholeAnnotation(read, m_info.rows, m_monitor);
        keepRows(values, m_rows);
        return values;
    }

    void add(const std::string& name, int position, const Annotation& values) {
        std::string member = name.empty() || name == "." ? "unnamed" : name;
        std::ranges::replace(member, '/', '_');
        m_order.push_back(freeName(member, [&](const std::string& other) {
            return std::ranges::count(m_order, other) > 0;
        }));
        const std::string path = "/annotations/" + m_order.back();
        m_file.reserve(storedBytes(values));
        writeAnnotation(m_file, path, values, m_monitor);
        const Handle dataset(H5Oopen(m_file, path.c_str(), H5P_DEFAULT));
        writeText(dataset, "name", name);
        writeNumber(dataset, "position", std::int64_t(position));
    }

    void addOwn(const std::string& name, const Annotation& values) {
        add(freeName(name, [&](const std::string& other) { return hasColumn(m_info, other); }),
            m_info.columns, values);
    }

    void link(const std::string& member, const char* path) const {
        check(H5Lcreate_hard(m_file, ("/annotations/" + member).c_str(), m_file, path, H5P_DEFAULT,
                             H5P_DEFAULT));
    }

    RowSource& m_source;
    const SourceInfo& m_info;
    Rows m_rows;
    DiskFile& m_file;
    Monitor& m_monitor;
    std::set<int> m_longColumns;
    std::vector<std::string> m_order;
};

void writeDescription(hid_t file, const SourceInfo& source, int cluster, const Monitor& monitor) {
    markAsExport(file, "rows");
    writeText(file, "source_file", source.file);
    writeText(file, "source_dataset", source.dataset);
    writeNumber(file, "cluster", std::int64_t(cluster));
    writeSubject(file, source.subject);
    writeNames(file, "/column_names", source.columnNames, monitor);
    if (const Axis* axis = source.spectralAxis())
        writeAxis(file, "/axis", *axis, monitor);
}

std::vector<std::int64_t> rowsOf(ExportJob& job, int cluster) {
    const std::string title = "cluster " + std::to_string(cluster);
    if (cluster >= job.k()) {
        throw Error("There is no " + title + ": the run has " + formatCount(job.k(), "cluster") +
                    ", counted from 0. Choose one of those ⟦option cluster⟧.");
    }
    std::vector<std::int64_t> rows;
    const std::vector<std::int32_t>& labels = job.labels();
    for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
        if (labels[row] == cluster)
            rows.push_back(row);
    }
    if (rows.empty())
        throw Error("There are no rows in " + title + ". Choose another ⟦option cluster⟧.");
    return rows;
}

void writeClusterRows(ExportJob& job) {
    const int cluster = job.request().selection ? -1 : job.request().cluster.value_or(0);
    const std::vector<std::int64_t> rows = cluster < 0 ? job.selectedRows() : rowsOf(job, cluster);
    if (rows.empty())
        throw Error("No rows are selected.");

    RowSource& source = job.source();
    const auto write = [&](const std::string& temporary, const ByteSink& append) {
        MemoryFile start;
        writeDescription(start, source.info(), cluster, job.monitor());
        append(start.finish());
        DiskFile file(temporary, job.request().file);
        RowsWriter writer(source, rows, file, job.monitor());
        if (source.isExactInFloat())
            writer.writeValues<float>();
        else
            writer.writeValues<double>();
        writer.writeAnnotations(job.result().annotation.get());
        countOwnParts(file, job.request());
        file.finish();
        job.monitor().report(Phase::Writing, 1);
    };
    writeAtomically(job.destination(), job.monitor(), write);
}

} // namespace

ExportFormat clusterRowsFormat() {
    return {.name = "rows",
            .label = "One cluster's rows (HDF5)",
            .help = "One cluster's values, names and annotations, as a new dataset.",
            .extensions = {".h5", ".hdf5", ".hdf"},
            .takesCluster = true,
            .showsNames = false,
            .write = writeClusterRows,
            .hasSameShape = hasOnlyOwnParts};
}

} // namespace lloydscope::formats
