#include "core/io/cube/NexusAxes.h"

#include "core/io/cube/NexusScaling.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Links.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Vectors.h"

#include <algorithm>
#include <sstream>

namespace lloydscope::cube {
namespace {

using namespace hdf5;

/// An array of names, or one text such as "x:y" or "[x, y]".
std::vector<std::string> namesIn(hid_t object) {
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

std::optional<Handle> fieldOf(hid_t group, const std::string& name) {
    if (name.empty() || !exists(group, name))
        return std::nullopt;
    Handle field = openObject(group, name);
    if (H5Iget_type(field) != H5I_DATASET)
        return std::nullopt;
    return field;
}

class AxisReader {
public:
    AxisReader(hid_t group, Cube& cube) : m_group(group), m_axes(cube.axes) {}

    /// Whether the field has one value per position of the axis, or the edges around them.
    bool fits(const std::string& name, double axis) const {
        const auto field = fieldOf(m_group, name);
        if (!field || !isAxis(axis) || !Vector::suits(*field))
            return false;
        const std::int64_t extra = H5Sget_simple_extent_npoints(Handle(H5Dget_space(*field))) -
                                   m_axes[std::size_t(axis)].length;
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
        if (const auto field = fieldOf(m_group, name)) {
            axis.unit = unitOf(*field);
            axis.caption = textIfAny(*field, "long_name");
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
            const auto field = fieldOf(group, link.name);
            const auto number = field ? numberIfAny(*field, "axis") : std::nullopt;
            if (!field || !number || (primaryOnly && numberIfAny(*field, "primary") != 1))
                continue;
            if (reader.fits(link.name, rank - *number))
                reader.assign(link.name, rank - *number);
            else if (reader.fits(link.name, *number - 1))
                reader.assign(link.name, *number - 1);
        }
    }
}

} // namespace

void readNexusAxes(const Place& group, hid_t signal, Cube& cube) {
    AxisReader reader(group.object, cube);
    std::vector<std::string> names = namesIn(group.object);
    if (names.empty())
        names = namesIn(signal);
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

} // namespace lloydscope::cube
