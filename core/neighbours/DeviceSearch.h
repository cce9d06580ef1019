#pragma once

#include "core/matrix/Accelerator.h"
#include "core/neighbours/Cells.h"
#include "core/neighbours/Neighbours.h"

// The search for neighbours on a GPU. Everything here throws Cancelled, GpuFull or Error.
namespace lloydscope {

/// The rows, the queries and their lists on the GPU. The lists begin empty, and a query must not
/// meet a row twice.
class DeviceSearch {
public:
    virtual ~DeviceSearch() = default;
    /// Every query meets all of the `points`, which is quickest if their order is random.
    virtual void scanAll(std::span<const std::int32_t> points, Monitor& monitor) = 0;
    /// Each query meets the points of the cell that it is listed under.
    virtual void scanCells(const ByCell& queries, const ByCell& points, Monitor& monitor) = 0;
    /// `found` has the size of the lists.
    virtual void read(Neighbours& found) = 0;
};

// What searchAllCells() and searchNearCells() find, for float32 rows.

Neighbours searchAllOnGpu(const Accelerator& gpu, const Matrix& rows, const Matrix* queries,
                          int count, Workers& workers, Monitor& monitor);
Neighbours searchNearOnGpu(const Accelerator& gpu, const Matrix& rows, const Matrix* queries,
                           int count, Workers& workers, Monitor& monitor);

} // namespace lloydscope
