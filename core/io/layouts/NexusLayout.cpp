#include "core/io/cube/NexusAxes.h"
#include "core/io/cube/NexusScaling.h"
#include "core/io/cube/SpectralAxis.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using namespace hdf5;

bool hasClass(hid_t location, const std::string& path) {
    return H5Aexists_by_name(location, path.c_str(), "NX_class", H5P_DEFAULT) > 0;
}

/// The root need carry no mark, but its entries do.
bool suitsNexusFile(const Place& root) {
    if (root.has("NX_class") || root.has("default"))
        return true;
    int tries = 200;
    const auto visit = [](hid_t group, const char* name, const H5L_info2_t*, void* left) noexcept {
        if (H5Aexists_by_name(group, name, "NX_class", H5P_DEFAULT) > 0)
            return 1;
        return --*static_cast<int*>(left) > 0 ? 0 : 2;
    };
    return H5Literate2(root.object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, visit, &tries) == 1;
}

/// Empty unless the group is NXdata and names one.
std::string signalName(hid_t group) {
    if (textIfAny(group, "NX_class") != "NXdata")
        return {};
    if (std::string name = textIfAny(group, "signal"); !name.empty())
        return name;
    for (const Link& link : linksOf(group)) {
        if (exists(group, link.name) && numberIfAny(openObject(group, link.name), "signal") == 1)
            return link.name;
    }
    return exists(group, "data") ? "data" : "";
}

bool isDataset(hid_t group, const std::string& name) {
    return exists(group, name) && H5Iget_type(openObject(group, name)) == H5I_DATASET;
}

/// The group, its signal, and fields of the signal's shape, which share its axes.
bool recognisesNexus(const Place& place) {
    if (place.isGroup)
        return place.has("NX_class") && !signalName(place.object).empty();
    const std::string parent = parentOf(place.path);
    if (H5Iget_type(place.object) != H5I_DATASET || extentOf(place.object).empty() ||
        !hasClass(place.root, parent) || !isNumber(Handle(H5Dget_type(place.object))))
        return false;
    const Handle group = openObject(place.root, parent);
    const std::string signal = signalName(group);
    return !signal.empty() && isDataset(group, signal) &&
           extentOf(openObject(group, signal)) == extentOf(place.object);
}

cube::Cube nexusCube(const Place& place) {
    const std::string path = place.isGroup ? place.path : parentOf(place.path);
    const Handle group = openObject(place.root, path);
    const std::string name = signalName(group);
    const Handle signal = openObject(group, name);
    cube::Cube data(Handle::share(place.isGroup ? hid_t(signal) : place.object));
    cube::readNexusAxes(placeOf(place.file, path, place.root, group), signal, data);
    data.spectralAxis = cube::findSpectralAxis(data.axes);
    const std::string interpretation = textIfAny(signal, "interpretation");
    if (!data.spectralAxis && interpretation == "spectrum")
        data.spectralAxis = int(data.axes.size()) - 1;
    if (!data.spectralAxis && interpretation == "image" && data.axes.size() > 2)
        data.columnAxes = 2;
    return data;
}

/// Main unless a `default` on the way down points elsewhere. Where none points here, a mere curve
/// is not.
Prominence prominenceOf(const Place& place, bool isCurve) {
    bool isNamed = false;
    for (std::string path = place.path; path != "/";) {
        path = parentOf(path);
        const Handle group = openObject(place.root, path);
        const std::string name = textIfAny(group, "default");
        if (name.empty() || !exists(group, name))
            continue;
        const std::string target =
            name.starts_with('/') ? name
                                  : std::string(path == "/" ? "" : path).append("/").append(name);
        if (!(place.path + '/').starts_with(target.ends_with('/') ? target : target + '/'))
            return Prominence::Ordinary;
        isNamed |= target == place.path;
    }
    return isNamed || !isCurve ? Prominence::Main : Prominence::Ordinary;
}

MatrixShape measureNexus(const Place& place) {
    // The group stands for its fields.
    if (!place.isGroup)
        return cube::measureCube(nexusCube(place), "NeXus", Prominence::Auxiliary);
    if (const std::string name = signalName(place.object); !isDataset(place.object, name)) {
        const std::string target = linkTarget(place.object, name);
        return {.obstacle = target.empty()
                                ? Obstacle{"lacks its signal " + name, "Choose one of its fields."}
                                : Obstacle{"has as its signal a broken link to " + target,
                                           "Put back what the link points to."},
                .layout = "NeXus",
                .prominence = prominenceOf(place, false)};
    }
    const cube::Cube data = nexusCube(place);
    return cube::measureCube(data, "NeXus", prominenceOf(place, data.axes.size() < 2));
}

std::unique_ptr<RowSource> openNexus(const Place& place, SourceInfo info, const Monitor& monitor) {
    cube::Cube data = nexusCube(place);
    const Handle group = openObject(place.root, place.isGroup ? place.path : parentOf(place.path));
    const std::string signal = signalName(group);
    const std::string field = place.isGroup ? signal : lastNameOf(place.path);
    cube::readNexusScaling(group, field, field == signal, data);
    return cube::openCube(data, std::move(info), monitor);
}

} // namespace

/// An NXdata group of NeXus.
extern constinit const Layout nexus{.suitsFile = suitsNexusFile,
                                    .recognises = recognisesNexus,
                                    .measure = measureNexus,
                                    .open = openNexus};

} // namespace lloydscope::layouts
