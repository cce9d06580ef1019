#pragma once

#include "core/cuda/runtime/Gpu.h"
#include "core/prepare/DeviceSource.h"

namespace lloydscope::cuda {

/// Consecutive rows of a source in GPU memory, as the host holds them.
struct StoredBlock {
    /// One per row and one more, or null for dense rows, which have no `columns` either.
    const std::int64_t* offsets = nullptr;
    const void* columns = nullptr;
    const void* values = nullptr;
    /// 2 for uint16 and 4 for int32.
    int columnBytes = 0;
    /// 2 for uint16, 4 for float32 and 8 for float64.
    int valueBytes = 0;
};

/// What the kernels see of a batch. Dense rows list their columns as sparse ones do. Each row keeps
/// the room that it has in its block, so none moves when it loses values.
struct BatchArrays {
    int rows = 0;
    int width = 0;
    const std::int32_t* blockRows = nullptr;
    std::int64_t* starts = nullptr;
    std::int32_t* lengths = nullptr;
    std::int32_t* columns = nullptr;
    double* values = nullptr;
    /// Is set by a value outside a step's domain.
    int* fault = nullptr;
};

/// Where the values of a band of columns are listed to be ranked. From the high bits down, a key
/// has its column's place in the band, a 1 unless it is of the reference, its rankKey() and its
/// group.
struct KeyList {
    int first = 0;
    int end = 0;
    /// -1 if all rows are the reference.
    int against = -1;
    int groupBits = 0;
    /// One for each of the source's columns.
    const double* origins = nullptr;
    std::uint64_t* keys = nullptr;
    unsigned long long capacity = 0;
    /// Also counts the keys that had no room.
    unsigned long long* size = nullptr;
};

/// The rows of one group among those of a batch, as a range of a list of them.
struct GroupRun {
    std::int32_t group;
    std::int32_t first;
    std::int32_t end;
};

/// Queues its work on the GPU's stream. Pointers are to GPU memory, and spans to the host's.
class CudaBatch final : public prepare::DeviceBatch {
public:
    /// For blocks of up to so many rows and stored values.
    CudaBatch(Gpu& gpu, std::int64_t rows, std::int64_t values);

    /// Takes some rows of a block, which ascend. It allocates nothing.
    void load(const StoredBlock& block, int width, std::span<const std::int32_t> blockRows);
    int rows() const { return m_arrays.rows; }
    /// Waits, and tells whether there has been a fault since it was last asked.
    bool takeFault();

    void pick(std::span<const std::int32_t> columns) override;
    void fillGaps(std::span<const double> fill) override;
    void normalize(double target) override;
    void scaleToUnit() override;
    void rescale(std::span<const char> counted, bool isByLength, double target) override;
    void takeLogarithms(double addend, double factor) override;
    void undoLogarithms(double largest) override;
    void standardize(std::span<const double> means, std::span<const double> factors) override;
    void clip(double limit) override;

    // For the five that follow, a value that is not finite is a fault.

    /// Writes one total for each row.
    void addUpRows(double* totals);
    /// Adds the rows, of which `first` rows of the pass come before these, to their lanes' sums.
    void measure(std::int64_t first, Lanes lanes, ColumnSums* sums);
    /// Adds each row to the sums of its group.
    void measureGroups(std::span<const std::int32_t> groups, ColumnSums* sums);
    /// Lists the values that are not 0, in any order. `groups` has one per row.
    void listKeys(const std::int32_t* groups, const KeyList& list);
    /// Writes the rows less an origin. `moved` is the background less that origin.
    void gather(const double* origin, const double* moved, float* target);

    /// The weights have a row for each column, padded to a multiple of this.
    static constexpr int weightPadding = 64;
    /// Writes each row's scores to where it lies in its block.
    void project(const double* origin, const double* moved, const double* weights,
                 const double* offsets, int count, double* scores);

private:
    Gpu& m_gpu;
    BatchArrays m_arrays;
    DeviceArray<std::int32_t> m_blockRows{m_gpu};
    DeviceArray<std::int64_t> m_starts{m_gpu};
    DeviceArray<std::int32_t> m_lengths{m_gpu};
    DeviceArray<std::int32_t> m_columns{m_gpu};
    DeviceArray<double> m_values{m_gpu};
    DeviceArray<int> m_fault{m_gpu};
    // The arrays of the step under way.
    DeviceArray<std::int32_t> m_places{m_gpu};
    DeviceArray<char> m_counted{m_gpu};
    DeviceArray<GroupRun> m_runs{m_gpu};
    DeviceArray<std::int32_t> m_rowsByGroup{m_gpu};
    DeviceArray<double> m_means{m_gpu};
    DeviceArray<double> m_factors{m_gpu};
};

} // namespace lloydscope::cuda
