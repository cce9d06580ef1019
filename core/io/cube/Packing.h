#pragma once

#include "core/data/RowSource.h"
#include "core/io/hdf5/Hdf5.h"

#include <limits>
#include <memory>

namespace lloydscope::cube {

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
/// Throws hdf5::Failure.
Packing cfPacking(hid_t dataset, bool isNetCdf, std::vector<std::string>& notes);

std::unique_ptr<RowSource> unpacked(std::unique_ptr<RowSource> source, const Packing& packing);

} // namespace lloydscope::cube
