#pragma once

#include "core/sources/arrays/ArraySource.h"
#include "core/sources/hdf5/Hdf5.h"

#include <memory>

// Any dataset of numbers as rows: what most layouts build on. Everything here throws Failure, and a
// `monitor` outlives what is opened with it.
namespace lloydscope::hdf5 {

/// The fastest store for a dataset of numbers that is not empty, or for a field of its records.
std::unique_ptr<array::Store> openStore(hid_t dataset, const std::string& field,
                                        const Monitor& monitor);

/// What a layout adds to the rules for gaps.
struct GapRules {
    /// Whether the layout itself makes a gap of a stored number later on; may be empty.
    std::function<bool(double)> isGap = {};
    /// The axes of the columns, if the layout reads what was not written as zeros. Only rows of
    /// which nothing was written are gaps then.
    std::vector<int> zeroAxes = {};
};

/// Makes NaN of the holes and fill values in a dataset's store, unless `info` keeps them, and notes
/// them there. The result is read into floating-point targets whose values lie side by side.
std::unique_ptr<array::Store> withGaps(std::unique_ptr<array::Store> store, hid_t dataset,
                                       const std::string& field, SourceInfo& info,
                                       const GapRules& rules = {});

/// Wraps the store of a dataset in one that changes its numbers.
using Correction = std::function<std::unique_ptr<array::Store>(
    std::unique_ptr<array::Store> stored, SourceInfo& info, const Monitor& monitor)>;

/// What a layout knows about an array. Axes are those of the stored dataset, followed by the one of
/// an array type.
struct ArrayPlan {
    array::Plan shown = {};
    /// The member of a compound type that holds the numbers, if there is one.
    std::string field = {};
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

/// Reads ranges of a long vector of numbers on all cores, from one thread at a time. Further axes
/// of length 1 are ignored. Throws Failure or Cancelled.
class RangeReader {
public:
    /// Keeps its own id of the dataset.
    RangeReader(hid_t dataset, const Monitor& monitor, const std::string& field = {});

    /// As withGaps(), for a reader of this dataset into float or double.
    void markGaps(hid_t dataset, SourceInfo& info);

    std::int64_t size() const { return m_size; }
    bool isExactInFloat() const { return !m_store || m_store->facts().isExactInFloat; }

    /// Into float, double, std::int32_t or std::int64_t; an integer type takes the nearest value
    /// that it has. A range of some megabytes per core keeps all cores busy.
    void read(std::int64_t first, std::int64_t count, decltype(array::Target::values) values);

private:
    std::unique_ptr<array::Store> m_store; ///< Null for an empty vector.
    std::size_t m_axis = 0;
    std::int64_t m_size = 0;
};

} // namespace lloydscope::hdf5
