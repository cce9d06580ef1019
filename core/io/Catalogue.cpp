#include "core/io/Catalogue.h"

#include "core/io/Layout.h"
#include "core/io/LikeliestMatrix.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/runfile/RunFormat.h"

#include <algorithm>
#include <format>
#include <map>

namespace lloydscope {
namespace {

using namespace hdf5;
using Kind = CatalogueEntry::Kind;

/// Lists a file depth first, on a stack of its own so that no depth overflows the thread's.
class Walker {
public:
    Walker(Catalogue& catalogue, Monitor& monitor) : m_catalogue(catalogue), m_monitor(monitor) {}

    void walk(hid_t file) {
        Handle root(H5Oopen(file, "/", H5P_DEFAULT));
        const std::string holder = fileOf(root);
        m_firstPaths.emplace(identify(root, holder), "/");
        m_root = file;
        m_layouts.emplace(placeOf(m_catalogue.file, "/", file, root));
        enter(std::move(root), "", holder);
        while (!m_groups.empty()) {
            Group& group = m_groups.back();
            if (group.names.empty()) {
                m_groups.pop_back();
                continue;
            }
            m_monitor.throwIfCancelled();
            const std::string name = std::move(group.names.back());
            group.names.pop_back();
            CatalogueEntry& entry = m_catalogue.entries.emplace_back();
            entry.path = group.path + '/' + name;
            m_repeats.push_back(false);
            try {
                visit(group, name, entry);
            } catch (const Failure& failure) {
                entry.problem = std::format("is damaged ({})", failure.what());
            }
        }
        chooseLikeliest(m_catalogue, m_repeats);
    }

private:
    struct Group {
        Handle handle;
        std::string path;
        std::string file;
        std::vector<std::string> names; ///< Still to visit, the next one last.
    };

    /// By file name, since a linked file gets a new number each time it is opened.
    static std::string identify(hid_t object, const std::string& file) {
        H5O_info2_t info{};
        check(H5Oget_info3(object, &info, H5O_INFO_BASIC));
        return std::string(reinterpret_cast<const char*>(&info.token), sizeof(info.token)) + file;
    }

    void enter(Handle handle, const std::string& path, const std::string& file) {
        std::vector<std::string> names;
        const auto collect = [](hid_t, const char* name, const H5L_info2_t*, void* list) noexcept {
            try {
                static_cast<std::vector<std::string>*>(list)->emplace_back(name);
                return herr_t(H5_ITER_CONT);
            } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
                return herr_t(H5_ITER_ERROR);
            }
        };
        check(H5Literate2(handle, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
        std::ranges::sort(names, std::greater());
        m_groups.push_back({std::move(handle), path, file, std::move(names)});
    }

    void visit(const Group& group, const std::string& name, CatalogueEntry& entry) {
        const std::string target = linkTarget(group.handle, name);
        const hid_t id = H5Oopen(group.handle, name.c_str(), H5P_DEFAULT);
        if (!target.empty()) {
            entry.kind = Kind::Link;
            if (id < 0) {
                entry.problem = "broken link to " + target;
                return;
            }
        }
        Handle object(id);
        const std::string file = target.empty() ? group.file : fileOf(object);
        // What a soft link points to is listed under its own name.
        std::string original = target;
        if (target.empty() || file != group.file) {
            const auto [first, isNew] = m_firstPaths.emplace(identify(object, file), entry.path);
            original = isNew ? "" : first->second;
        }
        m_repeats.back() = !original.empty();

        const H5I_type_t type = H5Iget_type(object);
        if (type == H5I_DATASET) {
            entry.kind = target.empty() ? Kind::Dataset : Kind::Link;
            const std::vector<hsize_t> extent = extentOf(object);
            entry.shape.assign(extent.begin(), extent.end());
            entry.type = typeName(Handle(H5Dget_type(object)));
        }
        const Place place = placeOf(m_catalogue.file, entry.path, m_root, object);
        if (const Layout* layout = m_layouts->find(place)) {
            const MatrixShape shape = layout->measure(place);
            entry.layout = shape.layout;
            entry.rows = shape.rows;
            entry.columns = shape.columns;
            if (shape.obstacle)
                entry.problem = shape.obstacle->problem;
        }
        if (type == H5I_GROUP && original.empty()) {
            entry.kind = Kind::Group;
            enter(std::move(object), entry.path, file);
        } else if (type == H5I_GROUP) {
            entry.kind = Kind::Link;
            entry.problem = "link to the group " + original;
        } else if (type != H5I_DATASET) {
            entry.problem = "is a type definition";
        }
    }

    Catalogue& m_catalogue;
    Monitor& m_monitor;
    hid_t m_root = H5I_INVALID_HID;
    std::optional<FileLayouts> m_layouts;
    std::vector<Group> m_groups;
    std::map<std::string, std::string> m_firstPaths;
    std::vector<bool> m_repeats;
};

} // namespace

Catalogue readCatalogue(const std::string& file, Monitor& monitor,
                        const OutlineListener& /*listener*/) {
    monitor.report(Phase::Reading, 0);
    Catalogue catalogue;
    catalogue.file = absolutePath(file);
    try {
        const Handle handle = openFile(catalogue.file);
        catalogue.isRunFile = runformat::isRunFile(handle);
        Walker(catalogue, monitor).walk(handle);
    } catch (const Failure& failure) {
        throw Error(std::format("Cannot list {}: it is damaged ({}). Copy or download it again.",
                                catalogue.file, failure.what()));
    }
    return catalogue;
}

} // namespace lloydscope
