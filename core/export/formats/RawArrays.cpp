#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/export/Formats.h"
#include "core/export/RawBytes.h"

namespace lloydscope::formats {
namespace {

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
    const std::shared_ptr<const PointCloud>& preview = job.result().cloud;
    if (!preview || preview->size() == 0)
        return job.project(rows);
    PointCloud cloud;
    const std::string rest = formatText("all but a sample of {} of the {}",
                                        formatCount(preview->size()), formatCount(rows, "row"));
    return job.attempt(rest, [&] { cloud = job.project(rows); }) ? cloud : *preview;
}

} // namespace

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

} // namespace lloydscope::formats
