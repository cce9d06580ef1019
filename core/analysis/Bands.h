#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/SourceInfo.h"

#include <array>

namespace lloydscope {

/// The source's columns that an image shows as red, green and blue. They may repeat.
using Bands = std::array<std::int32_t, 3>;

/// Whether the columns are named `red`, `green` and `blue`, or `grey`, with at most an alpha
/// beside.
bool hasNamedChannels(const SourceInfo& source);

/// Whether it has those, or else three or four columns of which nothing is known.
bool hasColourChannels(const SourceInfo& source);

/// Those that show the source as the eye would see it: its colour channels, or the bands nearest to
/// 640, 550 and 460 nm. None unless there is a band in each of the three colours.
std::optional<Bands> trueColourBands(const SourceInfo& source);

/// The three of `columns` that tell most about the rows of `sample`: each has the largest variance
/// that those before it leave unexplained. The last of them in the source is red. `sample` has one
/// value per row and listed column, and may have gaps. Throws Cancelled.
Bands distinctBands(std::span<const float> sample, std::span<const std::int32_t> columns,
                    const Monitor& monitor);

} // namespace lloydscope
