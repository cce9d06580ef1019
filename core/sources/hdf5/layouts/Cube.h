#pragma once

#include "core/matrix/RowSource.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Layout.h"

#include <limits>
#include <memory>

// Arrays whose files describe their axes. Everything here throws Failure.
namespace lloydscope::hdf5 {

/// How stored numbers stand for values, in the order of the members.
struct Packing {
    /// Added to a negative number, whose bits are an unsigned one's. If it is negative itself, it
    /// is added to the upper half of unsigned numbers, whose bits are a signed one's.
    double wrap = 0;
    /// The numbers that stand for no value, as do those beyond the bounds.
    std::vector<double> gaps;
    double lowest = -std::numeric_limits<double>::infinity();
    double highest = std::numeric_limits<double>::infinity();
    double scale = 1;
    double offset = 0;
    /// Whether scale and offset apply in float32.
    bool isSingle = false;

    bool operator==(const Packing&) const = default;
    double wrapped(double stored) const {
        return (wrap > 0 ? stored < 0 : stored >= -wrap / 2) ? stored + wrap : stored;
    }
    double unpack(double stored) const;
};

/// What a dataset's attributes say by the CF conventions. Those that are ignored add to `notes`.
Packing cfPacking(hid_t dataset, bool isNetCdf, std::vector<std::string>& notes);

std::unique_ptr<RowSource> unpacked(std::unique_ptr<RowSource> source, const Packing& packing);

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
    explicit Cube(Handle array, bool showsReversed = false);

    Handle dataset;
    bool isReversed;
    std::vector<CubeAxis> axes; ///< In the order shown.
    std::vector<Coordinate> coordinates;
    /// The axis that the file declares spectral.
    std::optional<int> spectralAxis;
    /// How many axes, up to the spectral or else the last one, are the columns together.
    int columnAxes = 1;
    /// As in ArrayPlan.
    bool skipsZeros = false;
    /// Applies before the packing, and may be empty.
    Correction correct;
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

/// How surely a name is that of a spectral axis.
enum class Spectral {
    No,
    Counter,  ///< "channel", "band".
    Quantity, ///< "energy", "mass": also what a table may hold for each of its rows.
    Surely    ///< "wavelength".
};

Spectral spectralByName(std::string_view name);

/// The axis that its name, caption or unit makes the most surely spectral; the last of equals.
std::optional<int> findSpectralAxis(const std::vector<CubeAxis>& axes);

/// Looks near the dataset for a dataset or an attribute that is named like a spectral axis, and
/// makes it the cube's if its length is that of just one axis.
void adoptSpectralNeighbour(const Place& place, Cube& cube);

/// Whether a dataset holds the values along an axis of others.
bool isDimensionScale(const Place& place);
/// Whether a scale stands for a NetCDF dimension that has no values.
bool isBareDimension(hid_t scale);

} // namespace lloydscope::hdf5
