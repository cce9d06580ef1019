#pragma once

#include "core/analysis/RowField.h"
#include "core/kmeans/History.h"
#include "core/raster/Composite.h"

#include <mutex>

namespace lloydscope {

/// How a grid's pixels get their colours from its image. Any thread may use it.
///
/// The pictures that share a look may be at different moments, so it keeps the centroids' colours
/// for each. Finding them takes a pass over all pixels, which the window's thread never makes.
struct ImageLook {
    /// Who shows a moment: the main picture, the sides of a comparison, or a figure.
    enum class Viewer { Main, First, Second, Figure };

    ImageLook(ImageMode shown, std::shared_ptr<const Composite> image)
        : mode(shown), composite(std::move(image)) {}

    const ImageMode mode;
    const std::shared_ptr<const Composite> composite;

    /// Finds the centroids' colours at a moment, in place of the viewer's last. Throws Cancelled.
    std::vector<Rgb> prepare(Viewer viewer, const Moment& moment, const Monitor& monitor) const;
    /// One per cluster, or none. A worker finds them if need be. The window's thread makes do with
    /// those of another moment of the run until they have been prepared.
    std::vector<Rgb> centroidColours(const Moment& moment) const;

private:
    struct Prepared {
        Moment moment;
        std::vector<Rgb> colours;
    };

    std::vector<Rgb> find(const Moment& moment, bool takesOtherMoments) const;

    mutable std::mutex m_mutex;
    mutable std::array<Prepared, 4> m_prepared;
};

} // namespace lloydscope
