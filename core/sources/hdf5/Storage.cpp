#include "core/io/hdf5/Hdf5Storage.h"

#include "core/data/Format.h"
#include "core/io/SizeLimits.h"
#include "core/io/array/RawFile.h"
#include "core/io/hdf5/ExternalStorage.h"
#include "core/io/hdf5/Prefix.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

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
    struct Search {
        unsigned bit;
        bool found;
    } search{1U << position, false};
    const auto visit = [](const hsize_t*, unsigned skipped, haddr_t, hsize_t, void* data) -> int {
        auto& state = *static_cast<Search*>(data);
        state.found |= (skipped & state.bit) == 0;
        return state.found ? H5_ITER_STOP : H5_ITER_CONT;
    };
    check(H5Dchunk_iter(dataset, H5P_DEFAULT, visit, &search));
    return search.found;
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

/// Looks where libhdf5 does, in its order.
std::optional<fs::path> findSourceFile(hid_t dataset, fs::path name) {
    fs::path holder = fileOf(dataset);
    if (name == ".")
        return holder;
    std::vector<fs::path> places;
    if (name.is_absolute()) {
        places.push_back(name);
        name = name.filename();
    }
    const char* variable = std::getenv("HDF5_VDS_PREFIX");
    std::istringstream prefixes(variable != nullptr ? variable : "");
    for (std::string prefix; std::getline(prefixes, prefix, ':');)
        places.push_back(prefixFolder(prefix, holder.parent_path()) / name);
    const fs::path openedAs =
        fetchText([&](char* text, std::size_t size) { return H5Fget_name(dataset, text, size); });
    places.insert(places.end(), {openedAs.parent_path() / name, name, holder.parent_path() / name});
    const auto found = std::ranges::find_if(places, [](const fs::path& place) {
        std::error_code absent;
        return fs::exists(place, absent);
    });
    return found == places.end() ? std::nullopt : std::optional(*found);
}

double productOf(const std::vector<hsize_t>& extent) {
    double product = 1;
    for (const hsize_t length : extent)
        product *= double(length);
    return product;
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
    const auto visit = [](const hsize_t*, unsigned, haddr_t, hsize_t, void* left) -> int {
        return --*static_cast<double*>(left) > 0 ? H5_ITER_CONT : H5_ITER_STOP;
    };
    check(H5Dchunk_iter(dataset, H5P_DEFAULT, visit, &wanted));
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
    const double values = productOf(extentOf(dataset)) *
                          std::max(1.0, double(H5Tget_size(Handle(H5Dget_type(dataset)))) / 8);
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

std::optional<Obstacle> findObstacle(hid_t dataset, int depth) {
    // Only plain contiguous data has an offset, and asking for it is far cheaper than what follows.
    if (H5Dget_offset(dataset) != HADDR_UNDEF)
        return std::nullopt;
    if (auto obstacle = hollowObstacle(dataset))
        return obstacle;
    const Handle creation(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) == H5D_CONTIGUOUS)
        return externalObstacle(dataset, creation);
    if (H5Pget_layout(creation) != H5D_VIRTUAL)
        return missingFilter(dataset, creation);
    if (depth > 16)
        return Obstacle{"is virtual, and its sources form a loop", "Choose one of the sources."};

    std::size_t mappings = 0;
    check(H5Pget_virtual_count(creation, &mappings));
    std::set<std::pair<std::string, std::string>> seen;
    for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
        const auto nameBy = [&](auto get) {
            return fetchText(
                [&](char* text, std::size_t size) { return get(creation, mapping, text, size); });
        };
        std::string file = nameBy(H5Pget_virtual_filename);
        std::string path = nameBy(H5Pget_virtual_dsetname);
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
    const Handle creation(H5Dget_create_plist(dataset));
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

std::string numbered(const std::string& pattern, int block) {
    std::string name;
    for (std::size_t index = 0; index < pattern.size(); ++index) {
        const std::string pair = pattern.substr(index, 2);
        name += pair == "%b" ? std::to_string(block) : pair.substr(0, 1);
        index += pair == "%b" || pair == "%%" ? 1 : 0;
    }
    return name;
}

std::optional<Handle> openVirtualSource(hid_t dataset, const std::string& file,
                                        const std::string& path) {
    const auto place = findSourceFile(dataset, file);
    try {
        if (place)
            return Handle(H5Dopen2(openFile(*place), path.c_str(), H5P_DEFAULT));
    } catch (const Error&) {
        requireDescriptor();
    }
    return std::nullopt;
}

std::vector<hsize_t> chunkExtent(hid_t dataset) {
    const Handle creation(H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) != H5D_CHUNKED)
        return {};
    std::vector<hsize_t> extent(H5S_MAX_RANK);
    extent.resize(check(H5Pget_chunk(creation, H5S_MAX_RANK, extent.data())));
    return extent;
}

} // namespace lloydscope::hdf5
