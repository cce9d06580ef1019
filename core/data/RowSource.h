#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope {

/// Where rows come from, and their shape there.
struct SourceInfo {
    std::string file;    ///< Absolute path; empty for generated rows.
    std::string dataset; ///< Path inside the file, or the name of generated rows.
    std::int64_t rows = 0;
    int columns = 0;
    std::vector<std::string> columnNames; ///< One per column, or empty.
};

/// A table of numbers that is read by row range, from one thread at a time. A missing value reads
/// as NaN. Reading throws Error, naming the file, the dataset and the cause.
class RowSource {
public:
    virtual ~RowSource() = default;

    virtual const SourceInfo& info() const = 0;

    /// Whether the stored type always converts to float32 without loss.
    virtual bool isExactInFloat() const = 0;

    /// Reads are cheapest when they start and end at multiples of this many rows.
    virtual std::int64_t blockRows() const { return 1; }

    /// Fills `values` with `count` x columns numbers, row by row.
    virtual void read(std::int64_t first, std::int64_t count, double* values) = 0;
    virtual void read(std::int64_t first, std::int64_t count, float* values) = 0;
};

} // namespace lloydscope
