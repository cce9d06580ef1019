#pragma once

#include "app/model/OpenData.h"
#include "core/raster/Composite.h"

// What workers read for images and spectra. All throw Cancelled or Error.
namespace lloydscope {

/// Of the origin's columns, with the values that the source has. Without `chosen` bands it is in
/// true colour, or else has the distinctBands() of those that were clustered.
Composite readComposite(const DatasetOrigin& origin, const std::optional<Bands>& chosen,
                        Monitor& monitor);

/// All of the origin's columns in one matrix row, after `steps`. NaN where they are exempt.
std::vector<double> readSpectrum(const DatasetOrigin& origin, std::int64_t row, RowSteps steps,
                                 Monitor& monitor);

} // namespace lloydscope
