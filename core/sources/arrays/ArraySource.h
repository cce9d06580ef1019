#pragma once

#include "core/sources/FileFormat.h"
#include "core/sources/arrays/Store.h"

// An array in any store as rows.
namespace lloydscope::array {

/// How a format shows an array.
struct Plan {
    /// The format shows the axes in reverse, as MATLAB and loom do. The members below, and the
    /// source's rows and axes, follow the order shown.
    bool isReversed = false;
    /// The axis that is the columns, unless the address chooses another; the last if absent.
    std::optional<int> columnAxis = {};
    /// Names, units and values, one entry per axis; or none. The lengths are filled in.
    std::vector<Axis> axes = {};
    /// How many neighbouring axes, of which `columnAxis` is the last, make up the columns together,
    /// as an image's two do. The source shows them as one axis.
    int columnAxes = 1;
};

MatrixShape measureExtent(const Extent& extent, const Plan& plan);

/// The axes of the store that openRows() makes the columns.
std::vector<int> storedColumnAxes(const Extent& extent, const SourceInfo& info, const Plan& plan);

std::unique_ptr<RowSource> openRows(std::unique_ptr<Store> store, SourceInfo info,
                                    const Plan& plan);

} // namespace lloydscope::array
