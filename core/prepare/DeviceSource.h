#pragma once

#include "core/matrix/Accelerator.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/ColumnMoments.h"
#include "core/matrix/RankSums.h"
#include "core/prepare/Kernels.h"

#include <functional>
#include <memory>
#include <span>
#include <vector>

// The passes of preparation as a GPU makes them. Each repeats the host's arithmetic in the host's
// order, and so gives its bits. Everything here throws Cancelled, GpuFull, LeftToHost or Error.
namespace lloydscope::prepare {

/// A value lies outside the domain of a step. The host finds out which, and says so.
class LeftToHost : public Error {
public:
    LeftToHost() : Error("The GPU has met a value that it cannot prepare.") {}
};

/// A RowBatch on the GPU. It stays as sparse as its source is.
class DeviceBatch {
public:
    virtual ~DeviceBatch() = default;
    /// `columns` ascend.
    virtual void pick(std::span<const std::int32_t> columns) = 0;
    virtual void fillGaps(std::span<const double> fill) = 0;
    virtual void normalize(double target) = 0;
    virtual void scaleToUnit() = 0;
    /// The scaling of RowSteps, by the sum or the length of the columns that are `counted`.
    virtual void rescale(std::span<const char> counted, bool isByLength, double target) = 0;
    /// See Kernels::logarithms.
    virtual void takeLogarithms(double addend, double factor) = 0;
    /// Undoes log1p, for values from 0 to `largest`.
    virtual void undoLogarithms(double largest) = 0;
    virtual void standardize(std::span<const double> means, std::span<const double> factors) = 0;
    virtual void clip(double limit) = 0;
};

using DeviceStep = std::function<void(DeviceBatch&)>;

/// A BatchPass, with all of the source's columns.
struct DevicePass {
    RowRange rows;
    std::span<const std::int64_t> skipped = {};
    std::span<const std::int64_t> chosen = {};
    std::vector<DeviceStep> steps = {};
    /// What the values that a sparse row leaves out are after the steps.
    std::span<const double> background = {};
};

/// The arrays of a step pca.
struct Components {
    std::vector<double> origin;
    /// A row of one weight per column for each component.
    std::vector<double> weights;
    std::vector<double> offsets;
};

/// The rows X that a PCA is fitted to, in float32. Each sum runs in the order of its index.
class DeviceSample {
public:
    virtual ~DeviceSample() = default;
    /// Of each column's values times `factor`.
    virtual std::vector<double> addUpColumns(double factor, Monitor& monitor) = 0;
    /// Y^T Y `basis`, where Y is X less the `means`. Without a basis, that is Y^T Y.
    virtual PaddedTable<double> scatter(std::span<const double> means,
                                        const PaddedTable<double>* basis, Monitor& monitor) = 0;
    /// X^T (`start` + X `basis`). Bands of so many rows are summed in float32, and their sums in
    /// float64. The result has the lanes of `basis`.
    virtual PaddedTable<double> scatterInBands(std::span<const float> start,
                                               const PaddedTable<float>& basis,
                                               std::int64_t bandRows, Monitor& monitor) = 0;
};

/// A source's rows as they are stored. Those that fit stay on the GPU from their first pass on, and
/// the others cross the link in each.
class DeviceSource {
public:
    virtual ~DeviceSource() = default;

    /// Sets one total for each row of the pass. Returns false if any value is not finite.
    virtual bool addUpRows(const DevicePass& pass, std::span<double> totals, Monitor& monitor) = 0;
    /// The sums of all columns, for one lane after another.
    virtual std::vector<ColumnSums> measure(const DevicePass& pass, Lanes lanes,
                                            Monitor& monitor) = 0;
    /// The same for one group after another, with the background 0. `groups` has one for each row
    /// of the pass, below `count`.
    virtual std::vector<ColumnSums> measureGroups(const DevicePass& pass,
                                                  std::span<const std::int32_t> groups, int count,
                                                  Monitor& monitor) = 0;
    /// Those of all groups, for one column after another.
    virtual std::vector<RankSums> rank(const DevicePass& pass, const RankPlan& plan,
                                       Monitor& monitor) = 0;
    /// The pass's `count` rows, less the `origin`. This source must outlive them.
    virtual std::unique_ptr<DeviceSample> gather(const DevicePass& pass, std::int64_t count,
                                                 std::span<const double> origin,
                                                 Monitor& monitor) = 0;
    /// `scores` has a row for each source row in the pass's range. Those that the pass does not
    /// take may get any values.
    virtual void project(const DevicePass& pass, const Components& components, double* scores,
                         Monitor& monitor) = 0;
};

} // namespace lloydscope::prepare
