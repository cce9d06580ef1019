#pragma once

#include "core/base/Error.h"
#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/RunDetails.h"

// Finding a dataset's source again, and telling whether it still gives that dataset. Whatever takes
// a monitor throws Cancelled.
namespace lloydscope {

/// openSource, or what stands in for it where rows are generated. An empty one means openSource.
using SourceOpener =
    std::function<std::unique_ptr<RowSource>(const SourceAddress& address, const Monitor& monitor)>;

/// A run's source is gone, cannot be read, or is no longer what was clustered.
class SourceLost : public Error {
public:
    explicit SourceLost(const std::string& message, std::exception_ptr cause = nullptr)
        : Error(message), m_cause(std::move(cause)) {}

    /// The Error that kept the source from being read, or null.
    const std::exception_ptr& cause() const { return m_cause; }

private:
    std::exception_ptr m_cause;
};

/// For each file of `source` that is gone, takes one of the same name beside the run file, if any.
void lookBeside(const std::string& runFile, SourceAddress& source);

/// Says where the first file of `source` is now. Further ones are looked for beside it.
void moveSource(SourceAddress& source, const std::string& file);

/// Has a stored run read its source with these options, as far as they are given. The columns take
/// the names that they then have. Throws SourceLost if the source does not open so.
void readSourceAs(DatasetInfo& info, const ReadOptions& given, const Monitor& monitor);

/// A stored run's details, which may be null, without the text that `given` would decode anew.
std::shared_ptr<const RunDetails> decodedAs(const ReadOptions& given,
                                            std::shared_ptr<const RunDetails> details);

/// Throws SourceLost for a source that does not open, or has other rows or columns.
std::unique_ptr<RowSource> reopenSource(const DatasetInfo& info, const SourceOpener& open,
                                        const Monitor& monitor);

/// Throws SourceLost if a reopened source names a row otherwise than the `stored` details do, which
/// may be null.
void requireSameRowNames(const SourceInfo& expected, const RunDetails* stored, RowSource& source,
                         const Monitor& monitor);

/// Reads and prepares a reopened source. Throws SourceLost unless that gives the same matrix, and a
/// plain Error if memory is short.
Dataset reloadDataset(const DatasetInfo& info, RowSource& source, Monitor& monitor);
/// The same in a pass that holds no rows, so the dataset has no matrix unless `info` stores that.
std::shared_ptr<const Dataset> rescanDataset(const DatasetInfo& info, RowSource& source,
                                             Monitor& monitor);

/// Reopens and rescans the source: row numbers would mean other things in one that has changed.
void requireUnchanged(const DatasetInfo& info, const SourceOpener& open, Monitor& monitor,
                      const RunDetails* stored = nullptr);

/// Why rows of the same number may not be the same in two runs' datasets, as whole sentences; else
/// empty. Unless the matrices are equal, it looks for each in the files of the first.
std::string pairingWarning(const DatasetInfo& first, DatasetInfo second, const SourceOpener& open,
                           Monitor& monitor);

} // namespace lloydscope
