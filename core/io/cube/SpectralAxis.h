#pragma once

#include "core/io/cube/Cube.h"

namespace lloydscope::cube {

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

} // namespace lloydscope::cube
