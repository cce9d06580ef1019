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
    std::int64_t columns() const { return std::ssize(m_columnNames); }
    const SourceAddress& address() const { return m_address; }
    /// The dataset of the run file that they come from, if they do.
    const std::optional<DatasetInfo>& run() const { return m_run; }
    /// Whether they are an export of standardized columns, going by their sizes and means.
    bool areStandardized() const { return m_areStandardized; }
    /// "/centroids in /home/me/run.h5".
    const std::string& name() const { return m_name; }

    /// K rows in the matrix's units. Columns are matched by name or else, with a warning, by place.
    /// Throws Error if they do not fit the matrix's, or for a value that is not finite in float32.
    std::vector<float> seeds(const DatasetInfo& dataset, std::vector<std::string>& warnings) const;

private:
    std::vector<std::int64_t> matchColumns(const DatasetInfo& dataset,
                                           std::vector<std::string>& warnings) const;

    std::string m_name;
    SourceAddress m_address;
    std::optional<DatasetInfo> m_run;
    int m_k = 0;
    bool m_areStandardized = false;
    std::vector<std::string> m_columnNames;
    std::vector<double> m_values;
};

} // namespace lloydscope::cli
