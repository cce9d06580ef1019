#pragma once

#include "core/sources/hdf5/Layout.h"

// A matrix in a group of three datasets, as compressed rows (CSR) or compressed columns (CSC). A
// line is a row of the first kind or a column of the second. Everything here throws Failure.
namespace lloydscope::sparse {

/// What a format knows about the matrix, in the orientation that is shown.
struct Plan {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool hasShape = true;
    bool linesAreRows = true;
    /// Whether nothing in the file tells its rows from its columns.
    bool isUndecided = false;
    /// Whether the file calls these rows its columns.
    bool isTransposed = false;
    std::string values = "data";
    std::string indices = "indices"; ///< Each value's position in its line.
    std::string offsets = "indptr";  ///< Where each line starts, and the last one ends.

    std::int64_t lines() const { return linesAreRows ? rows : columns; }
    std::int64_t lineLength() const { return linesAreRows ? columns : rows; }
};

/// Whether the place is a group with SciPy's three names in it.
bool hasSciPyMembers(const hdf5::Place& place);

/// From the shape and the format that a group declares in the way of SciPy, h5sparse or AnnData.
/// Without a format, the number of offsets decides.
Plan declaredPlan(hid_t group);

/// The layout is "CSR", "CSC" or, if that is undecided, "sparse". A matrix of zeros needs neither
/// values nor indices.
MatrixShape measure(hid_t group, const Plan& plan);

/// Compressed rows are read from the file as they are asked for. Compressed columns are taken into
/// memory by the first read of rows: 8 bytes a value, or 12 if float32 cannot hold them all.
/// Throws SparseFormatError for an undecided plan, unless the address settles it.
std::unique_ptr<RowSource> open(hid_t group, const Plan& plan, SourceInfo info,
                                const Monitor& monitor);

} // namespace lloydscope::sparse
