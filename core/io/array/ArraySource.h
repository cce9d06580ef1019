#pragma once

#include "core/io/array/Store.h"
#include "core/io/hdf5/Array.h"

// What hdf5/Array.h does, for an array in any store. The plan's field is the store's business.
namespace lloydscope::array {

MatrixShape measureExtent(const Extent& extent, const hdf5::ArrayPlan& plan);

/// The axes of the store that openRows() makes the columns.
std::vector<int> storedColumnAxes(const Extent& extent, const SourceInfo& info,
                                  const hdf5::ArrayPlan& plan);

std::unique_ptr<RowSource> openRows(std::unique_ptr<Store> store, SourceInfo info,
                                    const hdf5::ArrayPlan& plan);

} // namespace lloydscope::array
