#include "core/base/Text.h"
#include "core/export/ExportJob.h"
#include "core/neighbours/Map.h"
#include "core/store/OwnFiles.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

// The formats that are a header in text, followed by values as they lie in memory.
namespace lloydscope::formats {
namespace {

static_assert(std::endian::native == std::endian::little, "Exports declare little-endian values.");

template <typename T>
std::string_view rawBytes(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Appends `count` values, `valueAt(index)` each, as they lie in memory. Throws Cancelled or Error.
template <typename ValueAt>
void appendValues(const ByteSink& append, std::int64_t count, Monitor& monitor,
                  const ValueAt& valueAt) {
    using Value = decltype(valueAt(std::int64_t()));
    std::vector<Value> piece;
    for (std::int64_t first = 0; first < count; first += std::ssize(piece)) {
        monitor.report(Phase::Writing, double(first) / double(count));
        piece.resize(std::min<std::int64_t>(1 << 18, count - first));
        for (std::int64_t index = 0; index < std::ssize(piece); ++index)
            piece[index] = valueAt(first + index);
        append(rawBytes<Value>(piece));
    }
    monitor.report(Phase::Writing, 1);
}

/// `shape` is what stands between the brackets of a tuple.
std::string npyHeader(std::string_view type, const std::string& shape) {
    using namespace std::string_view_literals;
    // Version 1.0, with a header padded so that the values start at byte 128.
    constexpr std::string_view magic = "\x93NUMPY\x01\x00"sv;
    static constexpr std::uint16_t headerBytes = 128 - magic.size() - sizeof(std::uint16_t);
    std::string header =
        formatText("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
    header.resize(headerBytes, ' ');
    header.back() = '\n';
    return std::string(magic).append(rawBytes(std::span(&headerBytes, 1))) + header;
}

std::string labelsNpyHeader(std::int64_t rows) {
    return npyHeader("<i4", formatText("{},", rows));
}

void writeNpy(ExportJob& job) {
    const std::vector<std::int32_t>& labels = job.labels();
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        append(labelsNpyHeader(std::ssize(labels)));
        appendValues(append, std::ssize(labels), job.monitor(),
                     [&](std::int64_t row) { return labels[row]; });
    });
}

bool hasNpyHeader(const ExistingFile& file) {
    return startOfFile(file.path).starts_with(labelsNpyHeader(file.source.rows));
}

constexpr std::string_view polyDataStart = R"(<?xml version="1.0"?>
<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PolyData>
<FieldData>
<Array Name="axis_names" )";

/// VTK's XML format, with the arrays as raw bytes after the description.
class AppendedArrays {
public:
    /// Returns the element that describes the array.
    template <typename ValueAt>
    std::string add(const char* name, const char* type, std::int64_t points, int components,
                    ValueAt valueAt) {
        const std::int64_t count = points * components;
        const std::uint64_t bytes = count * sizeof(valueAt(0));
        m_writers.emplace_back([=](const ByteSink& append, Monitor& monitor) {
            append(rawBytes(std::span(&bytes, 1)));
            appendValues(append, count, monitor, valueAt);
        });
        const std::uint64_t offset = m_bytes;
        m_bytes += sizeof(bytes) + bytes;
        return formatText(R"(<DataArray Name="{}" type="{}" NumberOfComponents="{}" )"
                          R"(format="appended" offset="{}"/>)"
                          "\n",
                          name, type, components, offset);
    }

    void write(const ByteSink& append, Monitor& monitor) const {
        const double share = 1 / double(m_writers.size());
        for (std::size_t index = 0; index < m_writers.size(); ++index) {
            Monitor part(monitor, double(index) * share, share);
            m_writers[index](append, part);
        }
    }

private:
    std::vector<std::function<void(const ByteSink&, Monitor&)>> m_writers;
    std::uint64_t m_bytes = 0;
};

/// VTK spells a string as the numbers of its bytes, which leaves nothing to escape. This ends the
/// element that polyDataStart opens.
std::string axisNamesOf(const Projection& projection) {
    std::string xml = R"(type="String" NumberOfTuples="3" format="ascii">)";
    for (const std::string& name : projection.axisNames) {
        for (const char letter : name)
            xml += std::to_string(int(static_cast<signed char>(letter))) + ' ';
        xml += "0 ";
    }
    return xml + "</Array>\n";
}

PointCloud pointsOf(ExportJob& job) {
    const std::int64_t rows = job.info().rows();
    if (const RowMap* map = job.optionalMap()) {
        PointCloud cloud = cloudOf(map->coordinates, map->options.dimensions);
        for (int axis = 0; axis < map->options.dimensions; ++axis)
            cloud.projection.axisNames[axis] = formatText("Map {}", axis + 1);
        return cloud;
    }
    const std::shared_ptr<const PointCloud>& preview = job.result().cloud;
    if (!preview || preview->size() == 0)
        return job.project(rows);
    PointCloud cloud;
    const std::string rest = formatText("all but a sample of {} of the {}",
                                        formatCount(preview->size()), formatCount(rows, "row"));
    return job.attempt(rest, [&] { cloud = job.project(rows); }) ? cloud : *preview;
}

void writePolyData(ExportJob& job) {
    const PointCloud cloud = pointsOf(job);
    job.tryDistances();
    const std::vector<double>& distances = job.details().distances;
    const std::vector<std::int32_t>& labels = job.result().shown.labels;
    const std::int64_t points = cloud.size();

    AppendedArrays arrays;
    std::string xml(polyDataStart);
    xml += axisNamesOf(cloud.projection);
    xml += formatText(R"(</FieldData>
<Piece NumberOfPoints="{0}" NumberOfVerts="{0}">
<PointData Scalars="label">
)",
                      points);
    xml += arrays.add("label", "Int32", points, 1,
                      [&](std::int64_t point) { return labels[cloud.row(point)]; });
    if (!distances.empty()) {
        xml += arrays.add("distance", "Float64", points, 1,
                          [&](std::int64_t point) { return distances[cloud.row(point)]; });
    }
    xml += arrays.add("row", "Int64", points, 1,
                      [&](std::int64_t point) { return job.info().sourceRow(cloud.row(point)); });
    xml += "</PointData>\n<Points>\n";
    xml += arrays.add("Points", "Float64", points, 3, [&](std::int64_t index) {
        return cloud.coordinates[index] + cloud.projection.origin[index % 3];
    });
    // A cell for each point, so that filters such as Threshold can pick among them.
    xml += "</Points>\n<Verts>\n";
    xml += arrays.add("connectivity", "Int64", points, 1, [](std::int64_t point) { return point; });
    xml += arrays.add("offsets", "Int64", points, 1, [](std::int64_t point) { return point + 1; });
    xml += "</Verts>\n</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_";

    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        append(xml);
        arrays.write(append, job.monitor());
        append("\n</AppendedData>\n</VTKFile>\n");
    });
}

bool hasPolyDataStart(const ExistingFile& file) {
    return startOfFile(file.path).starts_with(polyDataStart);
}

} // namespace

void writeMapAsNpy(ExportJob& job) {
    const RowMap& map = job.map();
    const std::vector<float> all = job.info().overSourceRows(map.coordinates, std::nanf(""));
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        append(
            npyHeader("<f4", formatText("{}, {}", job.info().source.rows, map.options.dimensions)));
        appendValues(append, std::ssize(all), job.monitor(),
                     [&](std::int64_t index) { return all[index]; });
    });
}

ExportFormat npyFormat() {
    return {.name = "npy",
            .label = "Labels (NumPy)",
            .help = "Each row's cluster.",
            .extensions = {".npy"},
            .showsNames = false,
            .write = writeNpy,
            .hasSameShape = hasNpyHeader};
}

ExportFormat polyDataFormat() {
    return {.name = "vtp",
            .label = "Points for ParaView (VTP)",
            .help = "The points of the map, or else of the components, with their clusters.",
            .extensions = {".vtp"},
            .holdsMap = true,
            .showsNames = false,
            .write = writePolyData,
            .hasSameShape = hasPolyDataStart};
}

} // namespace lloydscope::formats
