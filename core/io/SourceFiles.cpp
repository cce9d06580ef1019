#include "core/io/SourceFiles.h"

#include "core/io/hdf5/Hdf5.h"
#include "core/io/hdf5/Hdf5Storage.h"
#include "core/io/hdf5/Prefix.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <ctime>
#include <filesystem>
#include <set>
#include <sstream>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;
using namespace hdf5;
using FileNames = std::set<std::string>;

/// By the clock that stamps files.
const timespec launch = []() noexcept {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}();

void addStorage(hid_t object, FileNames& names) {
    if (H5Iget_type(object) != H5I_DATASET)
        return;
    const Handle creation(H5Dget_create_plist(object));
    std::size_t mappings = 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        check(H5Pget_virtual_count(creation, &mappings));
    for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
        names.insert(fetchText([&](char* text, std::size_t size) {
            return H5Pget_virtual_filename(creation, mapping, text, size);
        }));
    }
    for (int part = 0; part < H5Pget_external_count(creation); ++part) {
        std::array<char, PATH_MAX> name{};
        check(H5Pget_external(creation, part, name.size() - 1, name.data(), nullptr, nullptr));
        names.insert(name.data());
    }
}

/// Collects what the links below a group name and, if asked, what its datasets are stored in.
void addMembers(hid_t group, bool withStorage, FileNames& names) {
    struct Search {
        bool withStorage;
        FileNames& names;
    } search{withStorage, names};
    const auto visit = [](hid_t top, const char* path, const H5L_info2_t* link, void* data) {
        const auto& state = *static_cast<Search*>(data);
        try {
            if (link->type == H5L_TYPE_EXTERNAL) {
                std::vector<char> value(link->u.val_size + 1);
                const char* file = nullptr;
                check(H5Lget_val(top, path, value.data(), link->u.val_size, H5P_DEFAULT));
                check(H5Lunpack_elink_val(value.data(), link->u.val_size, nullptr, &file, nullptr));
                state.names.insert(file);
            } else if (state.withStorage) {
                addStorage(Handle(H5Oopen(top, path, H5P_DEFAULT)), state.names);
            }
        } catch (const std::exception&) { // What is broken leads to no data.
            return herr_t(H5_ITER_CONT);
        }
        return herr_t(H5_ITER_CONT);
    };
    if (H5Iget_type(group) == H5I_GROUP)
        H5Lvisit2(group, H5_INDEX_NAME, H5_ITER_NATIVE, visit, &search);
}

/// Which of a file's external links count.
enum class Links { All, OfDataset };

/// Opening every dataset of a large file takes seconds, so only those from `path` down are opened.
FileNames namesIn(const std::string& file, const std::string& path, Links links) {
    FileNames names;
    if (std::error_code absent;
        !fs::is_regular_file(file, absent) || H5Fis_accessible(file.c_str(), H5P_DEFAULT) <= 0)
        return names;
    try {
        const Handle root(H5Oopen(openFile(file), "/", H5P_DEFAULT));
        if (path != "/" && links == Links::All)
            addMembers(root, false, names);
        // The path may end in a field, a name that AnnData has numbered, or a link that fails.
        hid_t id = H5Oopen(root, path.c_str(), H5P_DEFAULT);
        for (fs::path above = path; id < 0 && above.has_relative_path();) {
            above = above.parent_path();
            id = H5Oopen(root, above.empty() ? "/" : above.c_str(), H5P_DEFAULT);
        }
        const Handle object(id);
        names.insert(fileOf(object));
        addStorage(object, names);
        addMembers(object, true, names);
    } catch (const Error&) {
        return names;
    }
    return names;
}

/// Every place where libhdf5 may look for a file that `holder` names.
std::vector<fs::path> placesOf(const fs::path& name, const fs::path& holder) {
    std::error_code absent;
    std::vector<fs::path> folders{
        {}, holder.parent_path(), fs::canonical(holder, absent).parent_path()};
    for (const char* variable : {"HDF5_EXT_PREFIX", "HDF5_VDS_PREFIX", "HDF5_EXTFILE_PREFIX"}) {
        const char* value = std::getenv(variable);
        std::istringstream prefixes(value != nullptr ? value : "");
        for (std::string prefix; std::getline(prefixes, prefix, ':');)
            folders.push_back(prefixFolder(prefix, holder.parent_path()));
    }
    std::vector<fs::path> places;
    for (const fs::path& folder : folders) {
        places.push_back(folder / name);
        if (name.is_absolute())
            places.push_back(folder / name.filename());
    }
    return places;
}

/// The named ones come first.
std::vector<std::string> findFiles(const SourceAddress& source, Links links) {
    silence();
    std::vector<std::string> files = source.moreFiles;
    if (!source.file.empty())
        files.insert(files.begin(), source.file);
    const std::size_t named = files.size();
    std::set<fs::path> seen;
    std::error_code absent;
    for (const std::string& file : files)
        seen.insert(fs::canonical(file, absent));

    const auto add = [&](const std::string& name, const fs::path& holder) {
        bool found = false;
        for (const fs::path& place : placesOf(name, holder)) {
            if (!fs::is_regular_file(place, absent))
                continue;
            found = true;
            if (seen.insert(fs::canonical(place, absent)).second)
                files.push_back(place);
        }
        return found;
    };
    for (std::size_t next = 0; next < files.size(); ++next) {
        const fs::path holder = files[next]; // A copy, since `files` grows.
        for (const std::string& name :
             namesIn(holder, next < named ? source.dataset : "/", links)) {
            add(name, holder);
            int block = 0;
            while (add(numbered(name, block), holder) && isNumbered(name))
                ++block;
        }
    }
    return files;
}

} // namespace

std::vector<std::string> filesOf(const SourceAddress& source) {
    return findFiles(source, Links::All);
}

std::vector<std::string> filesBehind(const SourceAddress& source) {
    const std::vector<std::string> files = findFiles(source, Links::OfDataset);
    return {files.begin() + std::ssize(source.moreFiles) + int(!source.file.empty()), files.end()};
}

bool isUntouchedSinceLaunch(const SourceAddress& source) {
    // The time of the last change of status, which no program can set back.
    const auto isOld = [](const struct stat& status) {
        return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) <
               std::pair(launch.tv_sec, launch.tv_nsec);
    };
    return std::ranges::all_of(filesOf(source), [&](const std::string& file) {
        struct stat link{};
        struct stat target{};
        return lstat(file.c_str(), &link) == 0 && stat(file.c_str(), &target) == 0 && isOld(link) &&
               isOld(target);
    });
}

} // namespace lloydscope
