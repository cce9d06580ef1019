#pragma once

#include "core/sources/images/Image.h"

// The stores behind an image. `monitor` outlives them.
namespace lloydscope::image {

/// Decodes the image on the first read, holds it in memory, and shows it in its orientation.
/// `title` names it in messages.
std::unique_ptr<array::Store> openDecodedStore(const Image& image, std::string title,
                                               const Monitor& monitor);

/// The image's samples, with NaN where it has no data or is wholly transparent.
std::unique_ptr<array::Store> withGaps(std::unique_ptr<array::Store> samples, const Image& image,
                                       const Monitor& monitor);

} // namespace lloydscope::image
