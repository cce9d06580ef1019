#include "core/io/hdf5/Array.h"

#include "core/io/SizeLimits.h"
#include "core/io/array/ArraySource.h"
#include "core/io/hdf5/Fill.h"
#include "core/io/hdf5/Hdf5Types.h"
#include "core/io/hdf5/Stores.h"

namespace lloydscope::hdf5 {
namespace {

std::string whatItHolds(hid_t type) {
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return "text";
    case H5T_COMPOUND:
        return "compound records";
    case H5T_VLEN:
        return "lists of varying length";
    default:
        return typeName(type) + " values";
    }
}

} // namespace

MatrixShape measureArray(hid_t dataset, const ArrayPlan& plan) {
    const Handle type = valueType(dataset, plan.field);
    const Handle scalar = scalarType(type);
    const H5T_class_t kind = H5Tget_class(scalar);
    if (!isNumber(scalar) && kind != H5T_ENUM && kind != H5T_BITFIELD) {
        if (isComplex(scalar)) {
            return {.obstacle = Obstacle{"holds complex numbers",
                                         "Save their magnitudes, or their real and imaginary "
                                         "parts, as an array of their own."}};
        }
        return {.obstacle = Obstacle{"holds " + whatItHolds(type), "Choose an array of numbers."}};
    }
    std::vector<hsize_t> extent = extentOf(dataset);
    for (const hsize_t length : arrayExtent(type))
        extent.push_back(length);
    MatrixShape shape = array::measureExtent(signedExtent(extent), plan);
    if (auto obstacle = shape.obstacle ? std::nullopt : storageObstacle(dataset))
        return {.obstacle = std::move(obstacle)};
    return shape;
}

std::unique_ptr<RowSource> openArray(hid_t dataset, SourceInfo info, const Monitor& monitor,
                                     const ArrayPlan& plan) {
    requireNone(measureArray(dataset, plan).obstacle, info);
    const Handle scalar = scalarType(valueType(dataset, plan.field));
    if (H5Tget_class(scalar) == H5T_ENUM && !isNumber(scalar)) {
        info.notes.push_back(info.title() + " holds named categories, which are read as the "
                                            "numbers that stand for them.");
    }
    auto store = openStore(dataset, plan.field, monitor);
    GapRules rules{plan.isGap};
    if (plan.skipsZeros)
        rules.zeroAxes = array::storedColumnAxes(store->facts().extent, info, plan);
    store = withGaps(std::move(store), dataset, plan.field, info, rules);
    if (plan.correct)
        store = plan.correct(std::move(store), info, monitor);
    return array::openRows(std::move(store), std::move(info), plan);
}

} // namespace lloydscope::hdf5
