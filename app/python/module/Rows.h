#pragma once

#include "app/python/module/Source.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/Projection.h"

namespace lloydscope::python {

/// A matrix that is ready for an engine: a caller's array as it is, wherever that lies, or what a
/// recipe has made of a source. Any thread may use it.
struct Rows {
    const DatasetInfo& info() const { return dataset->info; }
    bool isPrepared() const { return !dataset->matrix.empty(); }

    /// Calls `work` with the rows and options as an engine takes them. Rows on a GPU stay there
    /// unless they are float64.
    void onEngine(Options options,
                  const std::function<void(const Matrix&, const Options&)>& work) const;
    /// Whether work with these options is over before a thread or a GPU would be ready for it.
    bool isBrief(const Options& options) const;
    /// `onHost` are these rows.
    Projection project(const Matrix& onHost, Monitor& monitor) const;
    /// Throws Cancelled, or Error if a recipe no longer makes these rows of their source.
    void requireUnchanged(Monitor& monitor) const;
    /// The source, with the GPU that may help with it.
    std::unique_ptr<RowSource> reopen(const Monitor& monitor) const;

    std::shared_ptr<const Source> source;
    /// It has no matrix for an array as it is.
    std::shared_ptr<const Dataset> dataset;
    Matrix matrix;
    /// The matrix may point to these.
    std::shared_ptr<const std::vector<float>> weights = {};
};

/// The info of a source's rows as they are.
DatasetInfo unprepared(const SourceInfo& source, bool isFloat64);

} // namespace lloydscope::python
