#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Virtual.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace lloydscope {
namespace hdf5 {
namespace {

namespace fs = std::filesystem;
using FileNames = std::set<std::string>;

void addStorage(hid_t object, FileNames& names) {
    if (!isDataset(object))
        return;
    const Handle creation = creationOf(object);
    for (const Mapping& mapping : mappingsOf(creation))
        names.insert(mapping.file);
    for (int part = 0; part < H5Pget_external_count(creation); ++part)
        names.insert(externalPart(creation, part).name);
}

/// Collects what the links below a group name and, if asked, what its datasets are stored in.
void addLinkedFiles(hid_t group, bool withStorage, FileNames& names) {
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
    if (isGroup(group))
        H5Lvisit2(group, H5_INDEX_NAME, H5_ITER_NATIVE, visit, &search);
}

/// Opening every dataset of a large file takes seconds, so only those from `path` down are opened.
FileNames fileNamesIn(const std::string& file, const std::string& path, FileFormat::Scope scope) {
    FileNames names;
    try {
        const Handle root(H5Oopen(openFile(file), "/", H5P_DEFAULT));
        if (path != "/" && scope == FileFormat::Scope::WholeFile)
            addLinkedFiles(root, false, names);
        // The path may end in a field, a name that AnnData has numbered, or a link that fails.
        hid_t id = H5Oopen(root, path.c_str(), H5P_DEFAULT);
        for (fs::path above = path; id < 0 && above.has_relative_path();) {
            above = above.parent_path();
            id = H5Oopen(root, above.empty() ? "/" : above.c_str(), H5P_DEFAULT);
        }
        const Handle object(id);
        names.insert(fileOf(object));
        addStorage(object, names);
        addLinkedFiles(object, true, names);
    } catch (const Error&) {
        return names;
    }
    return names;
}

/// Adds each file that libhdf5 may take for one that `holder` names. False if there is none.
bool addCandidates(const fs::path& name, const fs::path& holder, std::vector<std::string>& files) {
    std::error_code absent;
    std::vector<fs::path> folders{
        {}, holder.parent_path(), fs::canonical(holder, absent).parent_path()};
    for (const char* variable : {"HDF5_EXT_PREFIX", "HDF5_VDS_PREFIX", "HDF5_EXTFILE_PREFIX"})
        std::ranges::move(prefixFolders(variable, holder.parent_path()),
                          std::back_inserter(folders));
    const std::size_t known = files.size();
    for (const fs::path& folder : folders) {
        if (fs::is_regular_file(folder / name, absent))
            files.push_back(folder / name);
        if (name.is_absolute() && fs::is_regular_file(folder / name.filename(), absent))
            files.push_back(folder / name.filename());
    }
    return files.size() > known;
}

/// Walks down name by name, so that the error is about the step that fails. Returns the last
/// object on the way, and how many names led to it. The names become those that a listing shows.
std::pair<Handle, std::size_t> walkDown(hid_t root, std::span<std::string> names,
                                        const std::string& file) {
    Handle object = Handle::share(root);
    std::size_t depth = 0;
    for (; depth < names.size(); ++depth) {
        const std::string stored = storedName(object, names[depth]);
        const char* name = stored.c_str();
        if (const auto members = numberedMembers(object))
            names[depth] = members->shown(stored);
        if (!isGroup(object) || check(H5Lexists(object, name, H5P_DEFAULT)) == 0)
            break;
        const std::string target = linkTarget(object, name);
        const hid_t next = H5Oopen(object, name, H5P_DEFAULT);
        if (next < 0 && !target.empty()) {
            requireDescriptor();
            throw Error(formatText("{} in {} is a broken link to {}. Put back what it points to, "
                                   "or choose another dataset.",
                                   joinedPath(names.first(depth + 1)), file, target));
        }
        object = Handle(next);
    }
    return {std::move(object), depth};
}

std::unique_ptr<RowSource> openPlace(const Layout* layout, const Place& place, SourceInfo info,
                                     const Monitor& monitor) {
    // Chosen members are columns, whatever else their group may be.
    if (!info.members.empty() && !place.isGroup)
        refuse(info, {"has no datasets to combine", "Choose datasets of one group."});
    // A loose group is measured only if it is small, but opens at any size.
    if (!info.members.empty() || layout == &looseGroupLayout)
        return looseGroupLayout.open(place, std::move(info), monitor);
    if (layout == nullptr)
        refuse(info, {"is a type definition", "Choose a matrix."});
    const MatrixShape shape = layout->measure(place);
    shape.describe(info);
    if (shape.rows == 0 && (place.isGroup || !shape.fields.empty()))
        refuse(info, {"is a group", "Choose a matrix inside it."});
    if (shape.rows == 0)
        refuse(info, {"is empty", "Choose a matrix."});
    return layout->open(place, std::move(info), monitor);
}

class Hdf5Format final : public FileFormat {
public:
    Hdf5Format() : FileFormat({.hasDatasets = true, .hasFill = true}) {}

    /// If libhdf5 cannot tell, opening the file gives the cause.
    bool recognises(const std::string& file) const override {
        silence();
        return H5Fis_accessible(file.c_str(), H5P_DEFAULT) != 0;
    }

    Catalogue list(const std::string& file, const ReadOptions& /*reading*/, Monitor& monitor,
                   const OutlineListener& listener) const override {
        return listFile(file, monitor, listener);
    }

    std::unique_ptr<RowSource> open(SourceInfo info, const Monitor& monitor) const override {
        const Handle file = openFile(info.file);
        return openDataset(file, std::move(info), monitor);
    }

    /// Follows external links, virtual datasets and external storage.
    std::vector<std::string> filesNamedBy(const std::string& file, const std::string& dataset,
                                          Scope scope) const override {
        std::vector<std::string> files;
        for (const std::string& name : fileNamesIn(file, dataset, scope)) {
            addCandidates(name, file, files);
            int block = 0;
            while (addCandidates(numbered(name, block), file, files) && isNumbered(name))
                ++block;
        }
        return files;
    }

    std::any claim(const std::vector<std::string>& files) const override {
        return std::make_shared<std::vector<Handle>>(requireNoWriter(files));
    }

    void prepareThread() const override { silence(); }
};

} // namespace

std::unique_ptr<RowSource> openDataset(hid_t file, SourceInfo info, const Monitor& monitor) {
    std::vector<std::string> names = namesInPath(info.dataset);
    if (names.size() > limits::depth)
        refuse(info, depthObstacle());
    const Handle root(H5Oopen(file, "/", H5P_DEFAULT));
    const auto [object, depth] = walkDown(root, names, info.file);
    Place place =
        Place::rootOf(info.file, root).at(joinedPath(std::span(names).first(depth)), object);
    const Layout* layout = place.layout();
    if (depth < names.size()) {
        const std::string field = joinedPath(std::span(names).subspan(depth)).substr(1);
        if (layout == nullptr || layout == &looseGroupLayout ||
            std::ranges::count(layout->measure(place).fields, field) == 0) {
            throw Error(formatText("{} has no dataset {}. Choose one from the file's list.",
                                   info.file, info.dataset));
        }
        place.field = field;
        place.path = joinedPath(names);
    }
    info.dataset = place.path;
    return openPlace(layout, place, std::move(info), monitor);
}

} // namespace hdf5

const FileFormat& hdf5FileFormat() {
    static const hdf5::Hdf5Format format;
    return format;
}

} // namespace lloydscope
