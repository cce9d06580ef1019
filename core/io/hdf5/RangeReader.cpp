#include "core/io/hdf5/RangeReader.h"

#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/Fill.h"
#include "core/io/hdf5/Stores.h"

#include <algorithm>

namespace lloydscope::hdf5 {

RangeReader::RangeReader(hid_t dataset, const Monitor& monitor, const std::string& field) {
    if (std::ranges::count(extentOf(dataset), 0) > 0)
        return;
    const MatrixShape shape = measureArray(dataset, {.field = field});
    if (shape.obstacle)
        throw Failure("a vector of numbers was expected, but it " + shape.obstacle->problem);
    m_store = openStore(dataset, field, monitor);
    const array::Extent& extent = m_store->facts().extent;
    m_axis = std::ranges::max_element(extent) - extent.begin();
    m_size = extent[m_axis];
    if (m_size != shape.rows * shape.columns)
        throw Failure("a vector of numbers was expected, but it has several axes");
}

void RangeReader::markGaps(hid_t dataset, SourceInfo& info) {
    if (m_store)
        m_store = withGaps(std::move(m_store), dataset, {}, info);
}

void RangeReader::read(std::int64_t first, std::int64_t count,
                       decltype(array::Target::values) values) {
    if (first < 0 || count < 0 || count > m_size - first)
        throw Failure("a vector is too short");
    if (count == 0)
        return;
    const std::size_t rank = m_store->facts().extent.size();
    array::Box box{array::Extent(rank, 0), array::Extent(rank, 1)};
    box.start[m_axis] = first;
    box.size[m_axis] = count;
    m_store->read(box, {values, array::Extent(rank, 1)});
}

} // namespace lloydscope::hdf5
