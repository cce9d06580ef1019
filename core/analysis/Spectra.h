#pragma once

#include "core/matrix/SourceInfo.h"

namespace lloydscope {

/// Whether the columns lie along an axis, so that a row is a curve.
bool isSpectrum(const SourceInfo& source);

/// A source's columns along the axis of its spectra.
struct Channels {
    struct Channel {
        int column;
        double position;
        bool isClustered;
    };

    Channels() = default;
    /// `clustered` lists the columns that went into the matrix in rising order, or is empty for
    /// all.
    Channels(const SourceInfo& source, std::span<const std::int32_t> clustered);

    /// The stretches of the axis that were not clustered, each up to its clustered neighbours.
    std::vector<std::pair<double, double>> stretchesLeftOut() const;

    Axis axis;
    /// From left to right, in which the positions rise or fall.
    std::vector<Channel> all;
};

/// One cluster's mean and standard deviation in each of a source's columns; NaN where unknown.
struct ClusterSpectrum {
    int cluster = 0;
    std::vector<double> means = {};
    std::vector<double> deviations = {};
};

} // namespace lloydscope
