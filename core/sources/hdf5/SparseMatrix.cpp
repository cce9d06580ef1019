#include "core/sources/hdf5/SparseMatrix.h"

#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>
#include <array>
#include <limits>
#include <strings.h>

namespace lloydscope::sparse {
namespace {

using namespace hdf5;
using Shape = std::array<std::int64_t, 2>;

bool hasMember(hid_t group, const std::string& name) {
    return H5Lexists(group, name.c_str(), H5P_DEFAULT) > 0;
}

bool isPair(hid_t space, hid_t type) {
    return H5Sget_simple_extent_npoints(space) == 2 && isNumber(type);
}

std::optional<Shape> declaredShape(hid_t group) {
    Shape shape{};
    for (const char* name : {"shape", "h5sparse_shape"}) {
        if (!hasAttribute(group, name))
            continue;
        const Handle attribute(H5Aopen(group, name, H5P_DEFAULT));
        if (isPair(Handle(H5Aget_space(attribute)), Handle(H5Aget_type(attribute)))) {
            check(H5Aread(attribute, H5T_NATIVE_INT64, shape.data()));
            return shape;
        }
    }
    if (!hasMember(group, "shape"))
        return std::nullopt;
    const Handle member(H5Oopen(group, "shape", H5P_DEFAULT));
    if (H5Iget_type(member) != H5I_DATASET ||
        !isPair(Handle(H5Dget_space(member)), Handle(H5Dget_type(member))))
        return std::nullopt;
    check(H5Dread(member, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, shape.data()));
    return shape;
}

/// "csr", "csc" or nothing. SciPy's own .npz has the format as an array, which converters keep.
std::string declaredFormat(hid_t group) {
    std::vector<std::string> texts;
    for (const char* name : {"encoding-type", "h5sparse_format", "format"})
        texts.push_back(textIfAny(group, name));
    if (const Handle member = exists(group, "format") ? openObject(group, "format") : Handle();
        member >= 0 && H5Iget_type(member) == H5I_DATASET && extentOf(member).empty()) {
        const Handle type(H5Dget_type(member));
        if (H5Tget_class(type) == H5T_STRING) {
            std::vector<std::byte> stored(H5Tget_size(type));
            check(H5Dread(member, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data()));
            texts.push_back(membersOf(type)[0].decode({stored.data(), 0, 1}).text(0));
            H5Treclaim(type, makeSpace({}), H5P_DEFAULT, stored.data());
        }
    }
    for (const std::string& text : texts) {
        for (const char* format : {"csr", "csc"}) {
            if (strncasecmp(text.c_str(), format, 3) == 0)
                return format;
        }
    }
    return {};
}

/// The part's length is in `rows`. One that is absent has none.
MatrixShape measurePart(hid_t group, const std::string& name) {
    if (!hasMember(group, name))
        return {};
    const Handle part(H5Oopen(group, name.c_str(), H5P_DEFAULT));
    const bool isVector = H5Iget_type(part) == H5I_DATASET && extentOf(part).size() == 1 &&
                          arrayExtent(Handle(H5Dget_type(part))).empty();
    if (!isVector)
        return {.obstacle = Obstacle{"is not a vector", "Save the matrix again."}};
    return extentOf(part)[0] == 0 ? MatrixShape{} : measureArray(part);
}

std::optional<Obstacle> obstacleIn(hid_t group, const Plan& plan) {
    const std::string again = "Save the matrix again.";
    if (plan.rows < 0 || plan.columns < 0)
        return Obstacle{"is a sparse matrix with a negative shape", again};
    if (plan.rows == 0 || plan.columns == 0)
        return Obstacle{"is empty", "Choose another matrix."};
    if (auto obstacle = sizeObstacle(double(plan.rows), double(plan.columns)))
        return obstacle;
    if (constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
        plan.lineLength() > most) {
        return Obstacle{formatText("has {} rows, and the limit for compressed columns is {}",
                                   formatCount(plan.rows), formatCount(most)),
                        "Save it by rows (CSR)."};
    }

    std::vector<std::int64_t> lengths;
    for (const std::string& name : {plan.values, plan.indices, plan.offsets}) {
        const MatrixShape part = measurePart(group, name);
        if (part.obstacle) {
            return Obstacle{
                formatText("is a sparse matrix whose '{}' {}", name, part.obstacle->problem),
                part.obstacle->remedy};
        }
        lengths.push_back(part.rows);
    }
    if (lengths[0] != lengths[1]) {
        return Obstacle{formatText("is a sparse matrix with {} in '{}' but {} in '{}'",
                                   formatCount(lengths[0], "value"), plan.values,
                                   formatCount(lengths[1]), plan.indices),
                        again};
    }
    if (lengths[2] - 1 != plan.lines()) {
        return Obstacle{
            formatText("is a sparse matrix of {} with {} in '{}', not one each and one more",
                       formatCount(plan.lines(), plan.linesAreRows ? "row" : "column"),
                       formatCount(lengths[2], "offset"), plan.offsets),
            again};
    }
    if (double(plan.rows * plan.columns) > mostValuesOnTrust &&
        double(plan.rows) > mostDeclaredPerWritten * double(lengths[0])) {
        return Obstacle{formatText("is a sparse matrix that declares {}, but stores only {}",
                                   formatCount(plan.rows, "row"), formatCount(lengths[0], "value")),
                        "Save it without its empty rows."};
    }
    return std::nullopt;
}

} // namespace

bool hasSciPyMembers(const Place& place) {
    const auto has = [&](const char* name) { return hasMember(place.object, name); };
    return place.isGroup && std::ranges::all_of(std::array{"indptr", "indices", "data"}, has);
}

Plan declaredPlan(hid_t group) {
    const std::optional<Shape> shape = declaredShape(group);
    if (!shape)
        return {.hasShape = false};
    Plan plan{.rows = (*shape)[0], .columns = (*shape)[1]};
    if (const std::string format = declaredFormat(group); !format.empty()) {
        plan.linesAreRows = format == "csr";
        return plan;
    }
    const std::int64_t lines = measurePart(group, plan.offsets).rows - 1;
    plan.linesAreRows = lines == plan.rows || lines != plan.columns;
    plan.isUndecided = plan.rows == plan.columns;
    return plan;
}

MatrixShape measure(hid_t group, const Plan& plan) {
    MatrixShape shape{.ownsMembers = true};
    if (!plan.hasShape) {
        shape.obstacle = {"is a sparse matrix without a shape",
                          "Give the group an attribute 'shape' with its rows and columns."};
        return shape;
    }
    shape.layout = plan.isUndecided ? "sparse" : plan.linesAreRows ? "CSR" : "CSC";
    using enum LayoutType::Compressed;
    shape.layoutType.compressed = plan.isUndecided ? Undecided : plan.linesAreRows ? Rows : Columns;
    shape.obstacle = obstacleIn(group, plan);
    if (!shape.obstacle) {
        shape.rows = plan.rows;
        shape.columns = int(plan.columns);
    }
    return shape;
}

} // namespace lloydscope::sparse
