#include "core/io/cube/Cube.h"
#include "core/io/cube/Formula.h"
#include "core/io/hdf5/OptionalAttributes.h"
#include "core/io/hdf5/Paths.h"
#include "core/io/hdf5/Vectors.h"

#include <map>

namespace lloydscope::layouts {
namespace {

using namespace hdf5;

constexpr std::string_view experiments = "/Experiments/";

std::string wordsAt(hid_t axis, const char* attribute) {
    const std::string text = textIfAny(axis, attribute);
    return text == "_None_" || text == "<undefined>" ? "" : text;
}

/// Values that are listed, or that follow from an offset and a scale.
Annotation plainValues(hid_t axis, std::int64_t length) {
    for (const char* name : {"axis", "_list_axis", "_tuple_axis"}) {
        if (!exists(axis, name))
            continue;
        if (const auto read = cube::valuesIn(openObject(axis, name)))
            return read();
        throw Failure("they are not a list");
    }
    const double offset = numberIfAny(axis, "offset").value_or(0);
    const double scale = numberIfAny(axis, "scale").value_or(1);
    std::vector<double> values(length);
    for (std::int64_t index = 0; index < length; ++index)
        values[index] = offset + scale * double(index);
    return cube::asValues(std::move(values));
}

/// A functional axis is a formula of the axis x, and its parameters are attributes.
Annotation valuesOf(hid_t axis, std::int64_t length) {
    const std::string formula = wordsAt(axis, "expression");
    if (formula.empty())
        return plainValues(axis, length);
    const Annotation x = plainValues(openObject(axis, exists(axis, "x") ? "x" : "."), length);
    std::map<std::string, std::optional<double>> known;
    const cube::Variables variables = [&](const std::string& name) {
        if (!known.contains(name))
            known[name] = numberIfAny(axis, name);
        return known[name];
    };
    std::vector<double> values(x.size());
    for (std::int64_t index = 0; index < x.size(); ++index) {
        known["x"] = x.number(index);
        values[index] = cube::evaluate(formula, variables);
    }
    return cube::asValues(std::move(values));
}

bool isSignalAxis(hid_t axis) {
    const std::optional<double> navigate = numberIfAny(axis, "navigate");
    return navigate ? *navigate == 0 : numberIfAny(axis, "slice_bool").value_or(0) != 0;
}

cube::Cube hyperSpyCube(const Place& place) {
    const Handle group = openObject(place.root, place.isGroup ? place.path : parentOf(place.path));
    cube::Cube data(openObject(group, "data"));
    std::vector<int> signal;
    for (int index = 0; index < std::ssize(data.axes); ++index) {
        const std::string name = "axis-" + std::to_string(index);
        if (!exists(group, name))
            continue;
        const auto stored = std::make_shared<Handle>(openObject(group, name));
        cube::CubeAxis& axis = data.axes[index];
        axis.name = wordsAt(*stored, "name");
        axis.unit = wordsAt(*stored, "units");
        axis.values = [stored, length = axis.length] { return valuesOf(*stored, length); };
        if (isSignalAxis(*stored))
            signal.push_back(index);
    }
    const bool areNeighbours =
        !signal.empty() && signal.back() - signal.front() + 1 == std::ssize(signal);
    if (areNeighbours && signal.size() < data.axes.size()) {
        data.spectralAxis = signal.back();
        data.columnAxes = int(signal.size());
    } else if (signal.size() == 2 && data.axes.size() == 2) {
        data.notes.emplace_back("The signal is a single image, so its lines are the rows.");
    }
    return data;
}

/// A group below /Experiments, or its dataset "data".
bool recognisesHyperSpy(const Place& place) {
    if (!place.path.starts_with(experiments))
        return false;
    const std::size_t slash = place.path.find('/', experiments.size());
    if (slash != std::string::npos)
        return place.path.substr(slash) == "/data" && H5Iget_type(place.object) == H5I_DATASET;
    return place.isGroup && exists(place.object, "data") &&
           H5Iget_type(openObject(place.object, "data")) == H5I_DATASET;
}

MatrixShape measureHyperSpy(const Place& place) {
    MatrixShape shape = cube::measureCube(hyperSpyCube(place), "HyperSpy",
                                          place.isGroup ? Prominence::Main : Prominence::Auxiliary);
    shape.ownsMembers = place.isGroup;
    return shape;
}

bool suitsHyperSpyFile(const Place& root) {
    return root.has("file_format_version") || root.has("file_format");
}

std::unique_ptr<RowSource> openHyperSpy(const Place& place, SourceInfo info,
                                        const Monitor& monitor) {
    return cube::openCube(hyperSpyCube(place), std::move(info), monitor);
}

} // namespace

/// A signal of HyperSpy's .hspy, or of its older .hdf5.
extern constinit const Layout hyperSpy{.suitsFile = suitsHyperSpyFile,
                                       .recognises = recognisesHyperSpy,
                                       .measure = measureHyperSpy,
                                       .open = openHyperSpy};

} // namespace lloydscope::layouts
