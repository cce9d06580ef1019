#pragma once

#include "core/base/Memory.h"
#include "core/base/Monitor.h"
#include "core/kmeans/Random.h"
#include "core/matrix/Matrix.h"

#include <cfloat>

// A sketch is a shuffled sample of the rows, centred, scaled and rounded to small whole numbers.
// Half precision and int16 both hold those, and both float32 and int32 hold their dot products. So
// every processor computes with a sketch exactly, at the full speed of its matrix instructions.

namespace lloydscope {

class Engine;

/// No row lies farther from the centre before it is rounded, in the sketch's units.
constexpr double sketchRadius = 2046;
/// Up to here, rounding keeps a dot product below 2^23.
constexpr int mostSketchColumns = 65536;

LLOYDSCOPE_HOST_DEVICE inline int toSketch(double value, double centre, double factor) {
    constexpr double wholeNumbers = 0x1.8p52;
    const double rounded = ((value - centre) * factor + wholeNumbers) - wholeNumbers;
    // Only a file that changes while it is read can reach these limits.
    return int(rounded > 2047 ? 2047 : rounded >= -2047 ? rounded : -2047);
}

LLOYDSCOPE_HOST_DEVICE inline double fromSketch(float value, double centre, double factor) {
    const double own = centre + value / factor;
    return own > FLT_MAX ? FLT_MAX : own < -FLT_MAX ? -FLT_MAX : own;
}

struct SketchPlan {
    std::int64_t size = 0;
    /// Ascending, and repeated in proportion to their weights. Empty for each row once.
    std::vector<std::int64_t> rows;
    /// Gives each of those its place in the sketch.
    Shuffle places;
    std::vector<double> centre;
    double factor = 0;

    std::int64_t row(std::int64_t index) const { return rows.empty() ? index : rows[index]; }
};

/// Plans a sketch of up to `most` rows. That of a `spherical` run is centred on the origin. The
/// factor is 0 if all rows are equal. It ends the engine's seeding or run, and throws Cancelled.
SketchPlan planSketch(Engine& engine, std::int64_t most, std::uint64_t seed, bool spherical,
                      Monitor& monitor);

/// A few rows that lie so far out that they would make a sketch coarse.
struct FarRows {
    HostMatrix centroids;
    /// The sum of their squared distances to those, over the sketch's size and in its units.
    double error = 0;
};

/// Narrows the plan to the bulk of the rows, if at most `most` centroids stand for the others. Else
/// it returns no centroids. It ends the engine's seeding or run, and throws Cancelled.
FarRows leaveOutFarRows(Engine& engine, SketchPlan& plan, int most, std::uint64_t seed,
                        Monitor& monitor);

/// A sketch on the host. Where memory is short or the rows stream from a file, it lies in a
/// nameless temporary file.
class HostSketch {
public:
    /// Throws Cancelled or Error.
    HostSketch(Engine& source, const SketchPlan& plan, Monitor& monitor);
    HostSketch(const HostSketch&) = delete;
    HostSketch& operator=(const HostSketch&) = delete;
    ~HostSketch();

    /// A row's values, padded with a zero to an even number.
    int stride() const { return m_stride; }
    /// Valid until the next call.
    const std::int16_t* read(std::int64_t first, std::int64_t count);

private:
    void fill(Engine& source, const SketchPlan& plan, Monitor& monitor);

    int m_stride;
    int m_file = -1;
    Buffer<std::int16_t> m_values; ///< All rows, or those last read from the file.
};

} // namespace lloydscope
