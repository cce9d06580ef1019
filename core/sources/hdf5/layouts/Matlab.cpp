#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/SparseMatrix.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <algorithm>
#include <array>

namespace lloydscope::hdf5 {
namespace {

constexpr std::array numberClasses{"double", "single", "logical", "int8",  "uint8", "int16",
                                   "uint16", "int32",  "uint32",  "int64", "uint64"};

/// The groups in which MATLAB keeps the contents of cell arrays, struct arrays and objects.
bool isStore(const Place& place) {
    return place.path == "/#refs#" || place.path == "/#subsystem#";
}

/// A struct array has, for each field, references without a class.
bool isStructArray(const Place& place) {
    if (!place.isGroup)
        return false;
    const std::vector<std::string> fields = memberNames(place.object);
    return !fields.empty() && !hasAttribute(openObject(place.object, fields[0]), "MATLAB_class");
}

/// A single struct is an ordinary group.
bool recognisesMatlab(const Place& place) {
    if (!place.has("MATLAB_class"))
        return isStore(place);
    return !place.isGroup || readText(place.object, "MATLAB_class") != "struct" ||
           isStructArray(place);
}

sparse::Plan sparsePlan(hid_t group) {
    return {.rows = readNumber<std::int64_t>(group, "MATLAB_sparse"),
            .columns = Vector::at(group, "jc").size() - 1,
            .linesAreRows = false,
            .indices = "ir",
            .offsets = "jc"};
}

bool isComplexVariable(const Place& place) {
    if (!place.isGroup)
        return !fieldNames(place.object).empty();
    return exists(place.object, "data") && !fieldNames(openObject(place.object, "data")).empty();
}

Cube matlabCube(const Place& place) {
    Cube array(Handle::share(place.object), true);
    array.skipsZeros = true; // An array that matfile writes in parts grows with zeros.
    adoptSpectralNeighbour(place, array);
    return array;
}

MatrixShape measureVariable(const Place& place) {
    // Names and settings beside a matrix are not what anybody came for; a table may be.
    const auto refuse = [](const std::string& problem, const std::string& remedy,
                           Prominence prominence = Prominence::Auxiliary) {
        return MatrixShape{
            .obstacle = Obstacle{problem, remedy}, .prominence = prominence, .ownsMembers = true};
    };
    const std::string choose = "Choose a variable of numbers.";
    if (isStore(place))
        return refuse("holds the contents of cell arrays and objects", choose);
    const std::string type = readText(place.object, "MATLAB_class");
    if (place.has("MATLAB_empty") && readNumber<std::int32_t>(place.object, "MATLAB_empty") != 0)
        return refuse("is empty", choose);
    if (type == "char" || type == "string")
        return refuse("holds text", choose);
    if (type == "cell")
        return refuse("is a cell array", "Save its numbers as one matrix, with cell2mat say.");
    if (type == "struct")
        return refuse("is a struct array", "Save a field as one matrix, with vertcat say.");
    if (type == "table" || type == "timetable") {
        return refuse("is a MATLAB " + type,
                      "Save it as CSV with writetable, or as a matrix with table2array.",
                      Prominence::Ordinary);
    }
    const bool isSparse = place.isGroup && place.has("MATLAB_sparse");
    if (std::ranges::count(numberClasses, type) == 0 || (!isSparse && !isDataset(place.object)))
        return refuse("is an object of the class " + type, "Save its numbers as a plain matrix.");
    if (isComplexVariable(place)) {
        return refuse("holds complex numbers", "Save abs(A), or [real(A) imag(A)], instead.",
                      Prominence::Ordinary);
    }
    return isSparse ? sparse::measure(place.object, sparsePlan(place.object))
                    : measureCube(matlabCube(place), "");
}

MatrixShape measureMatlab(const Place& place) {
    MatrixShape shape = measureVariable(place);
    shape.layout = shape.layout.empty() ? "MATLAB" : "MATLAB, " + shape.layout;
    return shape;
}

std::unique_ptr<RowSource> openMatlab(const Place& place, SourceInfo info, const Monitor& monitor) {
    if (place.isGroup)
        return sparse::open(place.object, sparsePlan(place.object), std::move(info), monitor);
    if (const Cube array = matlabCube(place); array.spectralAxis)
        return openCube(array, std::move(info), monitor);
    return openArray(place.object, std::move(info), monitor,
                     {.shown = {.isReversed = true}, .skipsZeros = true});
}

} // namespace

/// The variables of a MAT-file of version 7.3, whose axes are stored in reverse.
extern constinit const Layout matlabLayout{
    .recognises = recognisesMatlab, .measure = measureMatlab, .open = openMatlab};

} // namespace lloydscope::hdf5
