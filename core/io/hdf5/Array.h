#pragma once

#include "core/io/Layout.h"
#include "core/io/array/Store.h"

// Any dataset of numbers as rows: what most layouts build on. Both functions throw Failure.
namespace lloydscope::hdf5 {

/// Wraps the store of a dataset in one that changes its numbers.
using Correction = std::function<std::unique_ptr<array::Store>(
    std::unique_ptr<array::Store> stored, SourceInfo& info, const Monitor& monitor)>;

/// What a format knows about an array. Axes are those of the stored dataset, followed by the one of
/// an array type.
struct ArrayPlan {
    /// The format shows the axes in reverse, as MATLAB and loom do. The members below, and the
    /// source's rows and axes, follow the order shown.
    bool isReversed = false;
    /// The axis that is the columns, unless the address chooses another; the last if absent.
    std::optional<int> columnAxis = {};
    /// Names, units and values, one entry per axis; or none. The lengths are filled in.
    std::vector<Axis> axes = {};
    /// The member of a compound type that holds the numbers, if there is one.
    std::string field = {};
    /// How many neighbouring axes, of which `columnAxis` is the last, make up the columns together,
    /// as an image's two do. The source shows them as one axis.
    int columnAxes = 1;
    /// Whether the format's tools let users leave zeros unwritten.
    bool skipsZeros = false;
    /// Whether the format itself makes a gap of a stored number; may be empty, as may `correct`.
    std::function<bool(double)> isGap = {};
    Correction correct = {};
};

/// A vector is one column.
MatrixShape measureArray(hid_t dataset, const ArrayPlan& plan = {});

/// Sets the rows, columns and axes of `info`, following its `featureAxis`; throws Error if that
/// names no axis. A cube's subject is Spectra. The source keeps its own id of the dataset.
std::unique_ptr<RowSource> openArray(hid_t dataset, SourceInfo info, const Monitor& monitor,
                                     const ArrayPlan& plan = {});

} // namespace lloydscope::hdf5
