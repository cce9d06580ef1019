#pragma once

#include "core/prepare/Steps.h"

namespace lloydscope {

/// A dataset's rows in all columns of a source, after RowSteps: the passes behind profiles, markers
/// and the colours of a column. The source's GPU makes those that gain by it, with the host's bits.
/// All throw Cancelled or Error.
class SteppedValues {
public:
    /// The source and `info` must outlive it.
    SteppedValues(RowSource& source, const DatasetInfo& info, RowSteps steps);
    ~SteppedValues();

    /// After a pass, they know which columns are exempt.
    const RowSteps& steps() const { return m_steps; }

    /// One value per row, which is wrong if the column turns out to be exempt.
    std::vector<double> column(int column, Monitor& monitor);

    /// One for each of `count` groups, with the background 0. `groups` has one per row.
    std::vector<ColumnMoments> measure(std::span<const std::int32_t> groups, int count,
                                       Monitor& monitor);

    /// Those of all groups, for one column after another, where measure() has given `moments`. It
    /// holds 8 bytes for each value that is not 0, in as many passes as memory asks for.
    std::vector<RankSums> rank(std::span<const std::int32_t> groups,
                               std::span<const ColumnMoments> moments, std::optional<int> against,
                               Monitor& monitor);

private:
    using DeviceWork = std::function<void(prepare::DeviceSource&, prepare::DevicePass)>;

    /// Returns false if the work, which would take one core so long, is left to the host.
    bool tryOnGpu(double coreSeconds, const DeviceWork& work);
    double secondsSavedInSums() const;
    template <typename Use>
    bool readInStrips(Monitor& monitor, const Use& use);
    void rankBand(const RankPlan& plan, int first, int end, std::span<RankSums> sums,
                  Monitor& monitor);

    RowSource& m_source;
    const DatasetInfo& m_info;
    RowSteps m_steps;
    int m_columns;
    bool m_mayUseGpu;
    std::unique_ptr<prepare::DeviceSource> m_device;
};

} // namespace lloydscope
