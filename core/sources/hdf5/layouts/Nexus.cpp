#include "core/base/Text.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/Types.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <algorithm>
#include <sstream>

namespace lloydscope::hdf5 {
namespace {

// An NXdata group corrects a field to (field + offset) x scaling factor. Each of the two is one
// number, or an array: for each pixel, for each image, or for each value.

using array::Box;
using array::Extent;

/// An offset or a scaling factor.
struct ScalingTerm {
    double number = 0; ///< Unless there is an array.
    std::shared_ptr<const Handle> array = {};
    /// The axis of the field along which the array's first one runs.
    std::size_t firstAxis = 0;
};

/// An array ends with the field's last axis, as in NumPy, or has one value for each image.
std::optional<std::size_t> firstAxisOf(const Extent& term, const Extent& field) {
    if (term.size() > field.size())
        return std::nullopt;
    const bool isPerImage =
        term[0] == field[0] && std::count(term.begin() + 1, term.end(), 1) + 1 == std::ssize(term);
    const std::size_t skipped = field.size() - term.size();
    const bool isTrailing =
        std::equal(term.begin(), term.end(), field.begin() + std::ptrdiff_t(skipped),
                   [](std::int64_t own, std::int64_t other) { return own == other || own == 1; });
    if (isPerImage && (term.size() > 1 || !isTrailing))
        return 0;
    return isTrailing ? std::optional(skipped) : std::nullopt;
}

ScalingTerm readScalingTerm(hid_t group, const std::string& name, double neutral,
                            const Extent& field) {
    if (H5Lexists(group, name.c_str(), H5P_DEFAULT) <= 0)
        return {neutral};
    const auto refusal = [&](const std::string& problem) {
        return Error(
            formatText("Cannot apply {} in {}: it {}. Mend it, or remove it from its group.",
                       wholePath(group, name), fileOf(group), problem));
    };
    if (!exists(group, name))
        throw refusal("is a broken link to " + linkTarget(group, name));
    Handle dataset = openObject(group, name);
    if (!isDataset(dataset) || !isNumber(typeOf(dataset)))
        throw refusal("holds no numbers");
    if (const auto obstacle = storageObstacle(dataset))
        throw refusal(obstacle->problem);
    if (elementCount(dataset) == 1) {
        ScalingTerm term;
        check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &term.number));
        return term;
    }
    const auto firstAxis = firstAxisOf(signedExtent(extentOf(dataset)), field);
    if (!firstAxis)
        throw refusal("has neither one value, nor one for each pixel, image or value");
    return {0, std::make_shared<const Handle>(std::move(dataset)), *firstAxis};
}

Packing packingOf(double offset, double factor) {
    Packing packing;
    packing.scale = factor;
    packing.offset = offset * factor;
    return packing;
}

/// Gives a term's values for boxes of the field.
class TermReader {
public:
    TermReader(const ScalingTerm& term, SourceInfo& info, const Monitor& monitor)
        : m_firstAxis(term.firstAxis), m_values{term.number} {
        if (!term.array)
            return;
        m_store = withGaps(openStore(*term.array, {}, monitor), *term.array, {}, info);
    }

    void read(const Box& box, const array::Target& target) {
        Extent strides(box.size.size(), 0);
        if (m_store) {
            const Extent& extent = m_store->facts().extent;
            Box own{Extent(extent.size(), 0), extent};
            for (std::size_t axis = 0; axis < extent.size(); ++axis) {
                if (extent[axis] > 1) {
                    own.start[axis] = box.start[m_firstAxis + axis];
                    own.size[axis] = box.size[m_firstAxis + axis];
                }
            }
            const Extent packed = array::packedStrides(own.size);
            if (own.start != m_held.start || own.size != m_held.size) {
                m_held = {};
                m_values.resize(packed[0] * own.size[0]);
                m_store->read(own, {m_values.data(), packed});
                m_held = own;
            }
            for (std::size_t axis = 0; axis < extent.size(); ++axis)
                strides[m_firstAxis + axis] =
                    extent[axis] > 1 ? packed[axis] * std::int64_t(sizeof(double)) : 0;
        }
        array::convert({}, reinterpret_cast<const std::byte*>(m_values.data()), strides, box.size,
                       target);
    }

private:
    std::unique_ptr<array::Store> m_store;
    std::size_t m_firstAxis;
    Box m_held;
    std::vector<double> m_values;
};

/// For floating-point targets whose values lie side by side.
class ScaledStore final : public array::Store {
public:
    ScaledStore(std::unique_ptr<Store> stored, TermReader offset, TermReader factor)
        : Store({stored->facts().extent, stored->facts().grain, false}),
          m_stored(std::move(stored)),
          m_offset(std::move(offset)),
          m_factor(std::move(factor)) {}

    void read(const Box& box, const array::Target& target) override {
        std::vector<double> values(array::packedStrides(box.size)[0] * box.size[0]);
        std::vector<double> terms(values.size());
        m_stored->read(box, {values.data(), target.strides});
        m_offset.read(box, {terms.data(), target.strides});
        std::ranges::transform(values, terms, values.begin(), std::plus());
        m_factor.read(box, {terms.data(), target.strides});
        std::ranges::transform(values, terms, values.begin(), std::multiplies());
        if (double* const* doubles = std::get_if<double*>(&target.values))
            std::ranges::copy(values, *doubles);
        else
            std::ranges::copy(values, std::get<float*>(target.values));
    }

private:
    std::unique_ptr<Store> m_stored;
    TermReader m_offset;
    TermReader m_factor;
};

/// Sets the packing or the correction of a cube that has its axes. Throws Failure, or Error
/// if an offset or factor does not fit it.
void readNexusScaling(hid_t group, const std::string& field, bool isSignal, Cube& cube) {
    const Extent extent = signedExtent(extentOf(cube.dataset));
    const auto termOf = [&](const std::string& kind, double neutral) {
        // Older files name no field, and mean the signal. An axis may be called "offset" too.
        const std::string own = field + '_' + kind;
        const bool isOlder = isSignal && field != kind &&
                             H5Lexists(group, own.c_str(), H5P_DEFAULT) <= 0 &&
                             std::ranges::count(cube.axes, kind, &CubeAxis::name) == 0;
        return readScalingTerm(group, isOlder ? kind : own, neutral, extent);
    };
    const ScalingTerm offset = termOf("offset", 0);
    const ScalingTerm factor = termOf("scaling_factor", 1);
    if (!offset.array && !factor.array) {
        cube.packing = packingOf(offset.number, factor.number);
        return;
    }
    cube.correct = [offset, factor](std::unique_ptr<array::Store> stored, SourceInfo& info,
                                    const Monitor& monitor) {
        return std::make_unique<ScaledStore>(std::move(stored), TermReader(offset, info, monitor),
                                             TermReader(factor, info, monitor));
    };
}

/// As valuesIn(), for a field of the group.
std::function<Annotation()> scaledValuesIn(hid_t group, const std::string& field) {
    if (!valuesIn(openObject(group, field)))
        return {};
    return [holder = std::make_shared<const Handle>(Handle::share(group)), field] {
        const Handle dataset = openObject(*holder, field);
        const Extent extent = signedExtent(extentOf(dataset));
        const ScalingTerm offset = readScalingTerm(*holder, field + "_offset", 0, extent);
        const ScalingTerm factor = readScalingTerm(*holder, field + "_scaling_factor", 1, extent);
        if (!offset.array && !factor.array)
            return valuesIn(dataset, packingOf(offset.number, factor.number))();
        const Annotation stored = valuesIn(dataset)();
        const auto numbersOf = [&](const ScalingTerm& term) {
            return term.array ? Vector(*term.array).numbers()
                              : std::vector(stored.size(), term.number);
        };
        std::vector<double> values = numbersOf(offset);
        const std::vector<double> factors = numbersOf(factor);
        if (std::ssize(values) != stored.size() || factors.size() != values.size())
            throw Failure("their scaling has another length");
        for (std::int64_t index = 0; index < stored.size(); ++index)
            values[index] = (stored.number(index) + values[index]) * factors[index];
        return asValues(std::move(values));
    };
}

// The axes.

/// An array of names, or one text such as "x:y" or "[x, y]".
std::vector<std::string> axisNamesIn(hid_t object) {
    std::vector<std::string> names = textsIfAny(object, "axes");
    if (names.size() != 1)
        return names;
    std::ranges::replace(names[0], ',', ':');
    std::istringstream list(names[0]);
    names.clear();
    for (std::string name; std::getline(list, name, ':');) {
        name.erase(name.find_last_not_of(" ]'\"") + 1);
        names.push_back(name.erase(0, name.find_first_not_of(" ['\"")));
    }
    return names;
}

class AxisReader {
public:
    AxisReader(hid_t group, Cube& cube) : m_group(group), m_axes(cube.axes) {}

    /// Whether the field has one value per position of the axis, or the edges around them.
    bool fits(const std::string& name, double axis) const {
        const Handle field = findDataset(m_group, name);
        if (field < 0 || !isAxis(axis) || !Vector::suits(field))
            return false;
        const std::int64_t extra = elementCount(field) - m_axes[std::size_t(axis)].length;
        return extra == 0 || extra == 1;
    }

    /// The axis that a field fits, if it fits just one.
    std::optional<int> onlyFit(const std::string& name) const {
        std::vector<int> fitting;
        for (int axis = 0; axis < std::ssize(m_axes); ++axis) {
            if (fits(name, axis))
                fitting.push_back(axis);
        }
        return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
    }

    /// The first field for an axis keeps it.
    void assign(const std::string& name, double index) {
        if (name.empty() || name == "." || !isAxis(index))
            return;
        CubeAxis& axis = m_axes[std::size_t(index)];
        if (!axis.name.empty())
            return;
        axis.name = name;
        if (const Handle field = findDataset(m_group, name); field >= 0) {
            axis.unit = unitOf(field);
            axis.caption = textIfAny(field, "long_name");
            axis.values = scaledValuesIn(m_group, name);
        } else {
            axis.values = []() -> Annotation {
                throw Failure("its field is missing, or a broken link");
            };
        }
    }

private:
    bool isAxis(double index) const { return index >= 0 && index < double(m_axes.size()); }

    hid_t m_group;
    std::vector<CubeAxis>& m_axes;
};

/// The oldest way: a field's attribute "axis" counts from 1 and from the fastest axis, though many
/// writers count from the slowest.
void readNumberedAxes(hid_t group, AxisReader& reader, int rank) {
    const std::vector<Link> links = linksOf(group);
    for (const bool primaryOnly : {true, false}) {
        for (const Link& link : links) {
            const Handle field = findDataset(group, link.name);
            const auto number = field >= 0 ? numberIfAny(field, "axis") : std::nullopt;
            if (!number || (primaryOnly && numberIfAny(field, "primary") != 1))
                continue;
            if (reader.fits(link.name, rank - *number))
                reader.assign(link.name, rank - *number);
            else if (reader.fits(link.name, *number - 1))
                reader.assign(link.name, *number - 1);
        }
    }
}

/// Describes the axes of a signal by the attributes of its NXdata group, or by the older ones of
/// the fields. Throws Failure.
void readNexusAxes(const Place& group, hid_t signal, Cube& cube) {
    AxisReader reader(group.object, cube);
    std::vector<std::string> names = axisNamesIn(group.object);
    if (names.empty())
        names = axisNamesIn(signal);
    for (int place = 0; place < std::ssize(names); ++place) {
        const std::string& name = names[place];
        const std::vector<double> indices = numbersIfAny(group.object, name + "_indices");
        if (indices.size() == 1)
            reader.assign(name, indices[0]);
        else
            reader.assign(name,
                          reader.fits(name, place) ? place : reader.onlyFit(name).value_or(place));
    }
    constexpr std::string_view suffix = "_indices";
    for (const std::string& attribute : group.attributes) {
        if (!attribute.ends_with(suffix))
            continue;
        const std::string name = attribute.substr(0, attribute.size() - suffix.size());
        const std::vector<double> indices = numbersIfAny(group.object, attribute);
        if (indices.size() == 1 && reader.fits(name, indices[0]))
            reader.assign(name, indices[0]);
    }
    if (names.empty())
        readNumberedAxes(group.object, reader, int(cube.axes.size()));
}

// The layout.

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

/// The group, its signal, and fields of the signal's shape, which share its axes.
bool recognisesNexus(const Place& place) {
    if (place.isGroup)
        return place.has("NX_class") && !signalName(place.object).empty();
    const std::string parent = parentOf(place.path);
    if (!isDataset(place.object) || extentOf(place.object).empty() ||
        !hasClass(place.root, parent) || !isNumber(typeOf(place.object)))
        return false;
    const Handle group = openObject(place.root, parent);
    const Handle signal = findDataset(group, signalName(group));
    return signal >= 0 && extentOf(signal) == extentOf(place.object);
}

Cube nexusCube(const Place& place) {
    const std::string path = place.groupPath();
    const Handle group = openObject(place.root, path);
    const std::string name = signalName(group);
    const Handle signal = openObject(group, name);
    Cube data(Handle::share(place.isGroup ? hid_t(signal) : place.object));
    readNexusAxes(place.at(path, group), signal, data);
    data.spectralAxis = findSpectralAxis(data.axes);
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
        const std::string target = name.starts_with('/') ? name : pathIn(path, name);
        if (!(place.path + '/').starts_with(target.ends_with('/') ? target : target + '/'))
            return Prominence::Ordinary;
        isNamed |= target == place.path;
    }
    return isNamed || !isCurve ? Prominence::Main : Prominence::Ordinary;
}

MatrixShape measureNexus(const Place& place) {
    // The group stands for its fields.
    if (!place.isGroup)
        return measureCube(nexusCube(place), "NeXus", Prominence::Auxiliary);
    if (const std::string name = signalName(place.object); findDataset(place.object, name) < 0) {
        const std::string target = linkTarget(place.object, name);
        return {.obstacle = target.empty()
                                ? Obstacle{"lacks its signal " + name, "Choose one of its fields."}
                                : Obstacle{"has as its signal a broken link to " + target,
                                           "Put back what the link points to."},
                .layout = "NeXus",
                .prominence = prominenceOf(place, false)};
    }
    const Cube data = nexusCube(place);
    return measureCube(data, "NeXus", prominenceOf(place, data.axes.size() < 2));
}

std::unique_ptr<RowSource> openNexus(const Place& place, SourceInfo info, const Monitor& monitor) {
    Cube data = nexusCube(place);
    const Handle group = openObject(place.root, place.groupPath());
    const std::string signal = signalName(group);
    const std::string field = place.isGroup ? signal : lastNameOf(place.path);
    readNexusScaling(group, field, field == signal, data);
    return openCube(data, std::move(info), monitor);
}

} // namespace

/// An NXdata group of NeXus.
extern constinit const Layout nexusLayout{.suitsFile = suitsNexusFile,
                                          .recognises = recognisesNexus,
                                          .measure = measureNexus,
                                          .open = openNexus};

} // namespace lloydscope::hdf5
