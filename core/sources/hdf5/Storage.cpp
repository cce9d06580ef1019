#include "core/sources/hdf5/Storage.h"

#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/arrays/FlatStore.h"
#include "core/sources/hdf5/Virtual.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

namespace lloydscope::hdf5 {
namespace {

namespace fs = std::filesystem;

/// The name that a file stores can be missing, or a whole advertisement.
std::string filterName(H5Z_filter_t id, const std::string& stored) {
    static const std::map<H5Z_filter_t, std::string> known{
        {305, "LZO"},         {307, "bzip2"},    {32000, "LZF"},
        {32001, "Blosc"},     {32004, "LZ4"},    {32013, "ZFP"},
        {32015, "Zstandard"}, {32026, "Blosc2"}, {32008, "bitshuffle"}};
    if (const auto entry = known.find(id); entry != known.end())
        return entry->second;
    return stored.empty() ? "without a name" : stored.substr(0, stored.find(';'));
}

/// A writer skips an optional filter on the chunks that it does not shrink.
bool anyChunkUses(hid_t dataset, unsigned position) {
    bool found = false;
    forEachChunk(dataset, [&](const hsize_t*, unsigned skipped, haddr_t, hsize_t) {
        found |= (skipped >> position & 1U) == 0;
        return !found;
    });
    return found;
}

std::optional<Obstacle> missingFilter(hid_t dataset, hid_t creation) {
    const unsigned filters = check(H5Pget_nfilters(creation));
    for (unsigned position = 0; position < filters; ++position) {
        std::array<char, 80> name{};
        const H5Z_filter_t id = check(H5Pget_filter2(creation, position, nullptr, nullptr, nullptr,
                                                     name.size() - 1, name.data(), nullptr));
        if (H5Zfilter_avail(id) <= 0 && anyChunkUses(dataset, position)) {
            return Obstacle{formatText("needs the filter {} (id {}), which is not installed",
                                       filterName(id, name.data()), id),
                            "Set HDF5_PLUGIN_PATH to a folder with that plug-in, or save the data "
                            "with gzip."};
        }
    }
    return std::nullopt;
}

/// 1 if it has none.
double declaredChunks(hid_t dataset) {
    const std::vector<hsize_t> extent = extentOf(dataset);
    std::vector<hsize_t> counts = chunkExtent(dataset);
    for (std::size_t axis = 0; axis < std::min(counts.size(), extent.size()); ++axis)
        counts[axis] = (extent[axis] - 1) / std::max<hsize_t>(1, counts[axis]) + 1;
    return productOf(counts);
}

bool hasChunks(hid_t dataset, double wanted) {
    // libhdf5 would walk billions of empty places to find what the file has no room for.
    constexpr double leastChunkBytes = 4;
    hsize_t fileBytes = 0;
    check(H5Fget_filesize(Handle(H5Iget_file_id(dataset)), &fileBytes));
    const double leastBytes = wanted * leastChunkBytes;
    if (leastBytes > double(fileBytes))
        return false;
    // An index of a fixed size is a hole where it is empty.
    if (leastBytes > 1e5 && !array::RawFile(fileOf(dataset)).holds(std::int64_t(leastBytes)))
        return false;
    forEachChunk(dataset, [&](const hsize_t*, unsigned, haddr_t, hsize_t) { return --wanted > 0; });
    return wanted <= 0;
}

bool mapsElements(hid_t creation, double wanted) {
    std::size_t mappings = 0;
    check(H5Pget_virtual_count(creation, &mappings));
    for (std::size_t mapping = 0; mapping < mappings && wanted > 0; ++mapping) {
        const hssize_t points =
            H5Sget_select_npoints(Handle(H5Pget_virtual_vspace(creation, mapping)));
        wanted -= points < 0 ? wanted : double(points); // An unlimited mapping has no count.
    }
    return wanted <= 0;
}

/// A record, an array or a text counts as one value for every eight bytes.
std::optional<Obstacle> hollowObstacle(hid_t dataset) {
    const double values =
        productOf(extentOf(dataset)) * std::max(1.0, double(H5Tget_size(typeOf(dataset))) / 8);
    constexpr double mostChunksOnTrust = 1e6;
    if (values <= mostChunksOnTrust ||
        (values <= mostValuesOnTrust && declaredChunks(dataset) <= mostChunksOnTrust))
        return std::nullopt;
    if (auto obstacle = valuesObstacle(values))
        return obstacle;
    if (!isWritten(dataset, 1 / mostDeclaredPerWritten))
        return unwrittenObstacle(values);
    return std::nullopt;
}

/// An ExternalPart that has been looked for.
struct Segment {
    std::string name; ///< As the dataset spells it.
    fs::path file;    ///< Empty if there is none.
    std::int64_t offset;
    std::int64_t start; ///< Among the dataset's bytes.
    std::int64_t bytes;
};

fs::path findRawFile(const fs::path& folder, const fs::path& name) {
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
    const hsize_t total = check(elementCount(dataset)) * H5Tget_size(typeOf(dataset));
    const fs::path folder = fs::path(fileOf(dataset)).parent_path();
    std::vector<Segment> segments;
    for (hsize_t start = 0; start < total;) {
        const ExternalPart part = externalPart(creation, unsigned(segments.size()));
        const hsize_t bytes = std::min(part.bytes, total - start);
        segments.push_back({part.name, findRawFile(folder, part.name), part.offset,
                            std::int64_t(start), std::int64_t(bytes)});
        start += bytes;
    }
    return segments;
}

/// A raw file that is missing or too short.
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

std::optional<Obstacle> findObstacle(hid_t dataset, int depth) {
    // Only plain contiguous data has an offset, and asking for it is far cheaper than what follows.
    if (H5Dget_offset(dataset) != HADDR_UNDEF)
        return std::nullopt;
    if (auto obstacle = hollowObstacle(dataset))
        return obstacle;
    const Handle creation = creationOf(dataset);
    if (H5Pget_layout(creation) == H5D_CONTIGUOUS)
        return externalObstacle(dataset, creation);
    if (H5Pget_layout(creation) != H5D_VIRTUAL)
        return missingFilter(dataset, creation);
    if (depth > deepestSource)
        return Obstacle{"is virtual, and its sources form a loop", "Choose one of the sources."};

    std::set<std::pair<std::string, std::string>> seen;
    for (auto& [file, path] : mappingsOf(creation)) {
        // Numbered names stand for whichever sources exist, so that none can be missing.
        if (isNumbered(file) || isNumbered(path) || !seen.emplace(file, path).second)
            continue;
        file = numbered(file, 0);
        path = numbered(path, 0);
        const auto source = openVirtualSource(dataset, file, path);
        if (!source) {
            return Obstacle{formatText("is virtual, and its source {} in {} is missing or "
                                       "unreadable",
                                       path, file == "." ? "the same file" : file),
                            "Put the source back, or beside this file."};
        }
        if (auto obstacle = findObstacle(*source, depth + 1))
            return obstacle;
    }
    return std::nullopt;
}

} // namespace

bool isWritten(hid_t dataset, double share) {
    const double elements = productOf(extentOf(dataset));
    if (elements == 0)
        return true;
    const Handle creation = creationOf(dataset);
    switch (H5Pget_layout(creation)) {
    case H5D_CHUNKED:
        return hasChunks(dataset, share * declaredChunks(dataset));
    case H5D_VIRTUAL:
        return mapsElements(creation, share * elements);
    default:
        return H5Pget_external_count(creation) > 0 || H5Dget_storage_size(dataset) > 0;
    }
}

std::optional<Obstacle> storageObstacle(hid_t dataset) {
    return findObstacle(dataset, 0);
}

std::vector<hsize_t> chunkExtent(hid_t dataset) {
    const Handle creation = creationOf(dataset);
    if (H5Pget_layout(creation) != H5D_CHUNKED)
        return {};
    std::vector<hsize_t> extent(H5S_MAX_RANK);
    extent.resize(check(H5Pget_chunk(creation, H5S_MAX_RANK, extent.data())));
    return extent;
}

bool canListChunks(hid_t dataset) {
    H5D_chunk_index_t index{};
    check(H5Dget_chunk_index_type(dataset, &index));
    std::vector<hsize_t> limits(H5S_MAX_RANK);
    check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, limits.data()));
    return index != H5D_CHUNK_IDX_EARRAY || limits[0] == H5S_UNLIMITED;
}

ExternalPart externalPart(hid_t creation, unsigned index) {
    ExternalPart part{std::string(PATH_MAX, '\0')};
    check(H5Pget_external(creation, index, part.name.size() - 1, part.name.data(), &part.offset,
                          &part.bytes));
    part.name.resize(part.name.find('\0'));
    return part;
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
