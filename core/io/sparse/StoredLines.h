#pragma once

#include "core/io/hdf5/RangeReader.h"
#include "core/io/sparse/SparseMatrix.h"

namespace lloydscope::sparse {

/// Where the run of lines from `first` ends that holds about a million values; at most at `last`.
std::int64_t pieceEnd(std::span<const std::int64_t> offsets, std::int64_t first, std::int64_t last);

/// The lines of a compressed matrix, straight from its file. Faults in the matrix throw Error,
/// and those in the file hdf5::Failure.
class StoredLines {
public:
    /// For a plan that measure() accepts. Reads and checks the offsets, and notes in `info` any
    /// fill among the values.
    StoredLines(hid_t group, const Plan& plan, SourceInfo& info, const Monitor& monitor);

    /// As stored, where duplicates still count.
    std::span<const std::int64_t> offsets() const { return m_offsets; }
    bool isExactInFloat() const { return m_isExactInFloat; }

    /// Replaces `lines`, whose `columns` are the positions in a line. They come sorted, and the
    /// values of one position are summed in the order and the precision in which they are stored.
    void read(std::int64_t first, std::int64_t count, SparseRows& lines);

private:
    void requireWritten(hid_t dataset, const std::string& name, std::int64_t count) const;
    void readOffsets(hid_t dataset);
    void readIndices(std::int64_t first, std::span<std::int32_t> indices);
    void putInOrder(SparseRows& lines) const;
    [[noreturn]] void refuse(const std::string& fault) const;

    Plan m_plan;
    std::string m_title;
    const Monitor& m_monitor;
    /// Both are null if nothing is stored.
    std::unique_ptr<hdf5::RangeReader> m_values;
    std::unique_ptr<hdf5::RangeReader> m_indices;
    std::int64_t m_size = 0;
    bool m_hasFloatIndices = false; ///< As R writes whatever it was not told is an integer.
    bool m_isExactInFloat = true;
    bool m_isBool = false;
    std::vector<std::int64_t> m_offsets;
};

} // namespace lloydscope::sparse
