#include "core/base/Text.h"
#include "core/export/ExportJob.h"
#include "core/prepare/Spelling.h"
#include "core/store/OwnFiles.h"

#include <algorithm>
#include <array>

namespace lloydscope::formats {
namespace {

/// Whether it is spelled like "x", "X (m)" or "position_x".
bool namesAxis(const std::string& column, char axis) {
    const std::string name = lowerCase(column);
    const std::string_view bare =
        prepare::trimmed(std::string_view(name).substr(0, name.find_first_of("([")));
    return bare.substr(bare.find_last_of("_. ") + 1) == std::string_view(&axis, 1);
}

/// The source's columns that are x, y and z, if it is a cloud.
std::optional<std::array<int, 3>> coordinateColumns(const SourceInfo& source) {
    if (!source.grid().empty())
        return std::nullopt;
    const std::vector<std::string>& names = source.columnNames;
    std::array<int, 3> columns{};
    for (int axis = 0; axis < 3; ++axis) {
        // The shortest, so that "x" goes before "normal_x".
        const auto found = std::ranges::min_element(names, {}, [&](const std::string& name) {
            return namesAxis(name, "xyz"[axis]) ? name.size() : name.npos;
        });
        if (found == names.end() || !namesAxis(*found, "xyz"[axis]))
            return source.columns == 3 ? std::optional(std::array{0, 1, 2}) : std::nullopt;
        columns[axis] = int(found - names.begin());
    }
    return columns;
}

std::string cloudHeaderStart(std::int64_t rows) {
    return formatText("ply\nformat binary_little_endian 1.0\ncomment Lloydscope labels\n"
                      "element vertex {}\n",
                      rows);
}

constexpr std::string_view cloudHeaderEnd = "property uchar red\nproperty uchar green\n"
                                            "property uchar blue\nproperty int label\nend_header\n";

void writeLabelledCloud(ExportJob& job) {
    RowSource& source = job.source();
    const std::array columns = coordinateColumns(job.info().source).value_or(std::array{0, 1, 2});
    const std::vector<std::int32_t>& labels = job.labels();
    const std::int64_t rows = std::ssize(labels);
    const Palette palette = job.palette();
    const bool isFloat = source.isExactInFloat();

    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        append(cloudHeaderStart(rows) +
               formatText("property {0} x\nproperty {0} y\nproperty {0} z\n{1}",
                          isFloat ? "float" : "double", cloudHeaderEnd));
        const std::int64_t block = sourceBlockRows(source);
        const int width = source.info().columns;
        std::vector<double> values(block * width);
        std::string records;
        const auto add = [&](auto value) {
            records.append(reinterpret_cast<const char*>(&value), sizeof(value));
        };
        for (std::int64_t first = 0; first < rows; first += block) {
            job.monitor().report(Phase::Writing, double(first) / double(rows));
            const std::int64_t count = std::min(block, rows - first);
            source.read(first, count, values.data());
            records.clear();
            for (std::int64_t row = 0; row < count; ++row) {
                for (const int column : columns) {
                    const double value = values[row * width + column];
                    isFloat ? add(float(value)) : add(value);
                }
                const std::int32_t label = labels[first + row];
                const Rgb colour = label < 0 ? unlabelledColour : palette.of(label);
                for (const int part : {redOf(colour), greenOf(colour), blueOf(colour)})
                    add(std::uint8_t(part));
                add(label);
            }
            append(records);
        }
        job.monitor().report(Phase::Writing, 1);
    });
}

bool isLabelledCloud(const ExistingFile& file) {
    const std::string start = startOfFile(file.path);
    return start.starts_with(cloudHeaderStart(file.source.rows)) &&
           start.find(cloudHeaderEnd) != start.npos;
}

std::string cloudObjection(const SourceInfo& source) {
    return coordinateColumns(source) ? ""
                                     : "The rows are not the points of a cloud, with three columns "
                                       "or with x, y and z among them.";
}

} // namespace

ExportFormat labelledCloudFormat() {
    return {.name = "ply",
            .label = "Point cloud (PLY)",
            .help = "Each point in the source's units, with its cluster and that cluster's colour.",
            .extensions = {".ply"},
            .objection = cloudObjection,
            .showsNames = false,
            .write = writeLabelledCloud,
            .hasSameShape = isLabelledCloud};
}

} // namespace lloydscope::formats
