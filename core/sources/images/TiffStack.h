#pragma once

#include "core/sources/images/TiffFile.h"

#include "core/matrix/SourceInfo.h"

namespace lloydscope::image {

/// How the program that wrote a TIFF file says that its pages are arranged.
struct TiffStack {
    enum class Writer { Other, ImageJ, Ome, Tifffile };

    Writer writer = Writer::Other;
    /// The axes that count the pages, the slowest first, without those of length 1.
    std::vector<Axis> axes = {};
    std::vector<std::string> channelNames = {};

    double pages() const;
};

/// From the first page's description. One that cannot be understood says nothing.
TiffStack readTiffStack(const std::string& description, const TiffShape& shape);

/// From GDAL's metadata. A band without a description has an empty one.
std::vector<std::string> gdalBandNames(const std::string& metadata, int bands);

} // namespace lloydscope::image
