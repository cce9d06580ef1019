#include "core/io/Catalogue.h"
#include "core/io/Layout.h"

#include <format>
#include <sstream>

namespace lloydscope {
namespace {

using namespace hdf5;

/// Walks down name by name, so that the error is about the step that fails. Sets the path's usual
/// spelling in `info`.
Handle walkTo(hid_t root, SourceInfo& info, const std::string& dataset) {
    Handle object(H5Oopen(root, "/", H5P_DEFAULT));
    std::string path;
    std::istringstream names(dataset);
    for (std::string name; std::getline(names, name, '/');) {
        if (name.empty() || name == ".")
            continue;
        path += '/' + name;
        if (H5Iget_type(object) != H5I_GROUP ||
            check(H5Lexists(object, name.c_str(), H5P_DEFAULT)) == 0) {
            throw Error(std::format("{} has no dataset {}. Choose one from the file's list.",
                                    info.file, dataset));
        }
        const std::string target = linkTarget(object, name);
        const hid_t next = H5Oopen(object, name.c_str(), H5P_DEFAULT);
        if (next < 0 && !target.empty()) {
            throw Error(std::format("{} in {} is a broken link to {}. Put back what it points to, "
                                    "or choose another dataset.",
                                    path, info.file, target));
        }
        object = Handle(next);
    }
    info.dataset = path.empty() ? "/" : path;
    return object;
}

} // namespace

std::unique_ptr<RowSource> openSource(const SourceAddress& address, const Monitor& monitor) {
    const std::string& dataset = address.dataset;
    SourceInfo info;
    static_cast<SourceAddress&>(info) = address;
    info.file = absolutePath(address.file);
    try {
        const Handle root(H5Oopen(openFile(info.file), "/", H5P_DEFAULT));
        const Handle object = walkTo(root, info, dataset);
        const Place place = placeOf(info.file, info.dataset, root, object);
        const Layout* layout = FileLayouts(placeOf(info.file, "/", root, root)).find(place);
        MatrixShape shape;
        if (layout != nullptr)
            shape = layout->measure(place);
        else if (H5Iget_type(object) == H5I_GROUP)
            shape.obstacle = {"is a group", "Choose a dataset that holds a dense array."};
        else
            shape.obstacle = {"is a type definition", "Choose a dataset."};
        if (shape.obstacle) {
            throw Error(std::format("Cannot use {} in {}: it {}. {}", info.dataset, info.file,
                                    shape.obstacle->problem, shape.obstacle->remedy));
        }
        info.rows = shape.rows;
        info.columns = shape.columns;
        info.layout = shape.layout;
        return layout->open(place, info, monitor);
    } catch (const Failure& failure) {
        throw Error(std::format("Cannot open {} in {}: the file is damaged ({}). Copy or download "
                                "it again.",
                                dataset, info.file, failure.what()));
    }
}

} // namespace lloydscope
