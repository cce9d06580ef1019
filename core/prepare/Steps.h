#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/Dataset.h"
#include "core/prepare/DeviceSource.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

// The steps of a recipe's `prepare`: how they are spelled, applied and fitted.
namespace lloydscope::prepare {

/// One step of a recipe's `prepare`.
struct StepSpec {
    enum class Kind {
        Normalize,
        Unit,
        Log1p,
        Log10,
        Top,
        Standardize,
        Clip,
        Pca,
        Spectral,
        Hvg,
        Harmony
    };

    Kind kind = Kind::Unit;
    /// The N of top:N, hvg:N, clip:N, pca:N and spectral:N.
    double number = 0;
    /// Without blanks and in lower case, but for the annotation.
    std::string name;
    /// That of harmony:ANNOTATION.
    std::string annotation;

    /// N, or `most` if that is less.
    int countUpTo(double most) const { return int(number < most ? number : most); }
};

/// Throws Error for a list that is misspelt.
std::vector<StepSpec> parseSteps(std::string_view text);
/// Those of `prepare`, and what the metric adds. Spectral.h serves the step spectral.
std::vector<StepSpec> stepsOf(const Recipe& recipe);

/// The spec that a fitted step's name spells. Throws Error for a damaged one.
StepSpec specOf(const FittedStep& fitted);

/// The columns between two steps.
struct Stage {
    /// Before the first step. `info` must outlive it.
    explicit Stage(const DatasetInfo& info)
        : source(&info.source), columns(info.preparation.columns), background(columns.size()) {}

    const SourceInfo* source;
    /// For a step that reads an annotation.
    RowSource* rows = nullptr;
    /// The source's columns or, after a PCA, the numbers of its components.
    std::vector<std::int32_t> columns;
    bool areComponents = false;
    /// What the values that a sparse batch leaves out have become.
    std::vector<double> background;
    /// The steps so far, as a recipe spells them.
    std::string steps;

    int width() const { return int(columns.size()); }
    bool hasZeroBackground() const { return std::ranges::count(background, 0.0) == width(); }
    std::string name(int column) const;
    /// "'mass' of /X in a.h5, after log1p,", for messages.
    std::string place(int column) const;
};

/// Changes each row by itself. It may run on several threads at once, and throws Error for a value
/// outside its domain.
using PrepareStep = BatchWork;

/// Moves `stage` on past the step. Throws Error if the step's arrays do not suit the stage.
PrepareStep makeStep(const FittedStep& fitted, Stage& stage);

/// What the step standardize multiplies its columns by.
std::vector<double> scalingFactors(std::vector<double> deviations);

/// A source's rows after the steps so far. They are never held: each pass reads the source again
/// and repeats the steps. So the last pass of fitting is just what a replay does.
class PreparedRows {
public:
    /// Takes the columns, the fill and the steps from `info`, and on each pass its rows left out.
    /// The arguments must outlive this. Throws Error for steps that do not fit together.
    PreparedRows(RowSource& source, const DatasetInfo& info, DeviceSource* device = nullptr);

    void append(const FittedStep& step);

    RowSource& source() const { return m_source; }
    const DatasetInfo& info() const { return m_info; }
    std::int64_t rows() const { return m_info.rows(); }
    const Stage& stage() const { return m_stage; }

    RowRange all() const { return {0, m_info.source.rows}; }

    /// Sets the pass's columns, rows left out and phase, and does the steps before its `work`.
    /// Throws Cancelled or Error.
    void read(BatchPass pass, Monitor& monitor) const;

    /// The source on the GPU, if that can make all steps so far and pca is not among them; else
    /// null. After a pca that it has made, read() takes the components from it.
    DeviceSource* device() const { return m_stepsThroughPca == 0 ? m_device : nullptr; }
    /// The pass over all rows for device(), or over those `chosen` source rows.
    DevicePass devicePass(std::span<const std::int64_t> chosen = {}) const;

private:
    RowSource& m_source;
    const DatasetInfo& m_info;
    Stage m_stage;
    std::vector<PrepareStep> m_steps;
    /// If the first two steps are normalize and log1p, both at once for a batch of counts.
    PrepareStep m_onCounts;
    double m_firstTotal = 0; ///< That of normalize, if it is the first step.

    DeviceSource* m_device;
    std::vector<DeviceStep> m_deviceSteps;
    /// Before the last step that the GPU makes.
    std::vector<double> m_deviceBackground;
    /// If that step is pca, its arrays, and how many of m_steps the GPU makes.
    Components m_components;
    std::size_t m_stepsThroughPca = 0;
};

struct ColumnVariances {
    /// The source's numbers for them.
    std::vector<std::int32_t> columns;
    std::vector<double> variances;
};

/// Fits the steps of `info.recipe` one after another, and appends each to `rows` and to `info`.
/// `totals` are the rows' sums, or empty if they are not known. Returns the variances that went
/// into the first PCA, if there is one. Throws Cancelled or Error.
std::optional<ColumnVariances> fitSteps(PreparedRows& rows, DatasetInfo& info,
                                        std::vector<double> totals, Monitor& monitor);

} // namespace lloydscope::prepare

namespace lloydscope {

/// The steps of a dataset that treat each row by itself, carried over to all columns of its source.
/// They give the values that clusters are tested and coloured by. They end before the first
/// standardize, pca, harmony or spectral, after which a value no longer is an amount of its column.
///
/// A row is scaled as it was for clustering, so a column that was left out does not count in its
/// sum or length. Gaps stay gaps, also where they were filled.
class RowSteps {
public:
    /// None, which leaves any source's values as they are.
    RowSteps() = default;
    /// Throws Error for a damaged preparation.
    explicit RowSteps(const DatasetInfo& info);

    /// "normalize, log1p"; empty without steps.
    const std::string& names() const { return m_names; }
    /// The columns, ascending, that keep the source's values because a logarithm is not defined for
    /// all of them. Only one that was left out can be among them.
    const std::vector<std::int32_t>& exempt() const { return m_exempt; }

    /// Hands all columns of the dataset's rows to `collect`, in order. What a sparse batch leaves
    /// out is 0. Returns false if it has found more exempt columns, whose values were then wrong: a
    /// second pass gets them right. Throws Cancelled or Error.
    [[nodiscard]] bool read(RowSource& source, const DatasetInfo& info, Monitor& monitor,
                            const BatchWork& collect);

    /// The pass of read() as a GPU makes it, if it can. A gap or an exempt value is a fault there.
    std::optional<prepare::DevicePass> devicePass(const RowSource& source,
                                                  const DatasetInfo& info) const;

private:
    struct Entry {
        prepare::StepSpec spec;
        /// The sum or length that a row is scaled to.
        double target = 1;
        /// For each source column, whether the step met it.
        std::vector<char> counts;
    };

    /// Returns the columns that had a value outside a step's domain, perhaps more than once.
    std::vector<std::int32_t> apply(RowBatch& batch) const;

    std::vector<Entry> m_steps;
    std::string m_names;
    /// By source column; empty unless gaps were filled.
    std::vector<double> m_fill;
    std::vector<std::int32_t> m_exempt;
};

} // namespace lloydscope
