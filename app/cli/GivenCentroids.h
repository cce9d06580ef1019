#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"

namespace lloydscope::cli {

/// The rows that --centroids names.
class GivenCentroids {
public:
    /// Reads "FILE:PATH", or a FILE that is a run file or has one obvious matrix, as a start for
    /// `data`. Throws Cancelled or Error.
    GivenCentroids(const std::string& argument, const SourceInfo& data, Monitor& monitor);

    int k() const { return m_k; }
    const SourceAddress& address() const { return m_address; }
    /// "/centroids in /home/me/run.h5".
    const std::string& name() const { return m_name; }

    /// K rows in the matrix's units. Throws Error if they have other columns than the matrix, or a
    /// value that is not finite in float32.
    std::vector<float> seeds(const DatasetInfo& dataset) const;

private:
    std::string m_name;
    SourceAddress m_address;
    int m_k = 0;
    std::vector<double> m_values;
};

} // namespace lloydscope::cli
