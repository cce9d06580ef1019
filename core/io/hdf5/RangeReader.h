#pragma once

#include "core/data/Monitor.h"
#include "core/data/SourceInfo.h"
#include "core/io/array/Store.h"
#include "core/io/hdf5/Hdf5.h"

#include <memory>

namespace lloydscope::hdf5 {

/// Reads ranges of a long vector of numbers on all cores, from one thread at a time. Further axes
/// of length 1 are ignored. Throws Failure or Cancelled.
class RangeReader {
public:
    /// Keeps its own id of the dataset. `monitor` outlives it.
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
