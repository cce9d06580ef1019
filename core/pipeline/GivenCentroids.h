#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/store/AtomicFile.h"

namespace lloydscope {

/// The rows of a file that a run starts from.
class GivenCentroids {
public:
    /// Reads them as a start for `data`. A run file, and a file with one obvious matrix, need no
    /// dataset. Throws Cancelled or Error.
    GivenCentroids(SourceAddress address, const SourceInfo& data, Monitor& monitor);

    /// Their number. Throws Error unless that is `requested`, or that is 0.
    int k(int requested) const;
    /// A run that goes on from a run file may replace that, but not what it was made from.
    void addInputsTo(WriteRules& rules) const;
    /// Completes `given` in place of suggestRecipe(). The centroids are in the units of the data as
    /// it is, or of their run's steps. Throws Cancelled or Error.
    Suggestion recipeFor(RowSource& source, Recipe given, Monitor& monitor) const;
    /// K rows in the matrix's units. Columns are matched by name or else, with a warning, by place.
    /// Throws Error if they do not fit the matrix's, or for a value that is not finite in float32.
    std::vector<double> seeds(const DatasetInfo& dataset, std::vector<std::string>& warnings) const;

private:
    std::vector<std::int64_t> placesOfColumns(const DatasetInfo& dataset,
                                              std::vector<std::string>& warnings) const;

    SourceAddress m_address;
    /// "/centroids in /home/me/run.h5".
    std::string m_name;
    /// The dataset of the run file that they come from, if they do.
    std::optional<DatasetInfo> m_run;
    int m_k = 0;
    /// Whether they are an export of standardized columns, going by their sizes and means.
    bool m_areStandardized = false;
    std::vector<std::string> m_columnNames;
    std::vector<double> m_values;
};

} // namespace lloydscope
