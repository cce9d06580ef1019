#include "core/io/hdf5/ExternalStorage.h"

#include "core/io/array/RawFile.h"
#include "core/io/hdf5/Prefix.h"

#include <algorithm>
#include <climits>
#include <filesystem>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

struct Segment {
    std::string name; ///< As the dataset spells it.
    fs::path file;    ///< Empty if there is none.
    std::int64_t offset;
    std::int64_t start; ///< Among the dataset's bytes.
    std::int64_t bytes;
};

fs::path findFile(const fs::path& folder, const fs::path& name) {
    const char* variable = std::getenv("HDF5_EXTFILE_PREFIX");
    const fs::path prefix = variable != nullptr ? prefixFolder(variable, folder) : folder;
    for (const fs::path& place : {prefix / name, folder / name, name, folder / name.filename()}) {
        std::error_code absent;
        if (fs::is_regular_file(place, absent))
            return fs::absolute(place);
    }
    return {};
}

std::vector<Segment> segmentsOf(hid_t dataset, hid_t creation) {
    const hsize_t total = check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))) *
                          H5Tget_size(Handle(H5Dget_type(dataset)));
    const fs::path folder = fs::path(fileOf(dataset)).parent_path();
    std::vector<Segment> segments;
    for (hsize_t start = 0; start < total;) {
        std::string name(PATH_MAX, '\0');
        off_t offset = 0;
        hsize_t bytes = 0;
        check(H5Pget_external(creation, unsigned(segments.size()), name.size() - 1, name.data(),
                              &offset, &bytes));
        name.resize(name.find('\0'));
        bytes = std::min(bytes, total - start);
        segments.push_back(
            {name, findFile(folder, name), offset, std::int64_t(start), std::int64_t(bytes)});
        start += bytes;
    }
    return segments;
}

} // namespace

std::optional<Obstacle> externalObstacle(hid_t dataset, hid_t creation) {
    if (H5Pget_external_count(creation) <= 0)
        return std::nullopt;
    for (const Segment& segment : segmentsOf(dataset, creation)) {
        const std::string place = "keeps its values in the file " + segment.name;
        if (segment.file.empty())
            return Obstacle{place + ", which is missing", "Put that file beside this one."};
        std::error_code unknown;
        if (fs::file_size(segment.file, unknown) < hsize_t(segment.offset) + segment.bytes)
            return Obstacle{place + ", which is cut short", "Copy or download that file again."};
    }
    return std::nullopt;
}

array::ByteReader externalReader(hid_t dataset, hid_t creation) {
    // There can be more files than a process may keep open, one per frame for instance.
    return [segments = segmentsOf(dataset, creation)](std::int64_t position,
                                                      std::span<std::byte> bytes) {
        while (!bytes.empty()) {
            const Segment& segment =
                *std::prev(std::ranges::upper_bound(segments, position, {}, &Segment::start));
            const std::int64_t skipped = position - segment.start;
            const std::int64_t count = std::min(segment.bytes - skipped, std::ssize(bytes));
            array::RawFile(segment.file).read(segment.offset + skipped, bytes.first(count));
            position += count;
            bytes = bytes.subspan(count);
        }
    };
}

} // namespace lloydscope::hdf5
