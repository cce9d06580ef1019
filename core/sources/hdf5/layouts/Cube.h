#pragma once

#include "core/io/Layout.h"
#include "core/io/cube/Packing.h"
#include "core/io/hdf5/Array.h"

// Arrays whose files describe their axes. Everything here throws hdf5::Failure.
namespace lloydscope::cube {

struct CubeAxis {
    /// As shown, which may be more than is stored.
    std::int64_t length = 0;
    std::string name = {};
    std::string unit = {};
    /// Words for people, which may tell what the name does not.
    std::string caption = {};
    /// Reads one number or text per position, or the edges around them. Only opening calls it.
    std::function<Annotation()> values = {};
};

/// Further values along an axis, such as the stations' names and latitudes.
struct Coordinate {
    int axis = 0;
    std::string name;
    std::function<Annotation()> values;
};

struct Cube {
    /// With the stored lengths, and nothing else known.
    explicit Cube(hdf5::Handle array, bool showsReversed = false);

    hdf5::Handle dataset;
    bool isReversed;
    std::vector<CubeAxis> axes; ///< In the order shown.
    std::vector<Coordinate> coordinates;
    /// The axis that the file declares spectral.
    std::optional<int> spectralAxis;
    /// How many axes, up to the spectral or else the last one, are the columns together.
    int columnAxes = 1;
    /// As in hdf5::ArrayPlan.
    bool skipsZeros = false;
    /// Applies before the packing, and may be empty.
    hdf5::Correction correct;
    Packing packing;
    std::vector<std::string> notes;
};

/// Reads a dataset with one axis, or one of letters with a text in each row; empty for any other.
std::function<Annotation()> valuesIn(hid_t dataset, const Packing& packing = {});
Annotation asValues(std::vector<double> numbers);

MatrixShape measureCube(const Cube& cube, std::string layout,
                        Prominence prominence = Prominence::Ordinary);

/// The address may choose any axes for the columns.
std::unique_ptr<RowSource> openCube(const Cube& cube, SourceInfo info, const Monitor& monitor);

} // namespace lloydscope::cube
