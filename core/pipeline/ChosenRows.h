#pragma once

#include "core/analysis/CrossTable.h"
#include "core/base/Error.h"
#include "core/matrix/Matching.h"
#include "core/pipeline/Request.h"
#include "core/sources/Sources.h"

// Finding the rows that other files and earlier runs name among those of a source. What takes a
// monitor or a context throws Cancelled or Error.
namespace lloydscope {

RowList rowsOf(RowSource& source, const Monitor& monitor);
/// With the names that a run file's `details` hold, which may be null.
RowList rowsOf(const DatasetInfo& dataset, const RunDetails* details, const std::string& title);

/// Puts labels of the `other` rows in the order of the `own` rows, as matchRows() pairs them.
/// Returns whether they were in that order already.
bool pairLabels(Labelling& labelling, const RowList& other, const RowList& own,
                std::vector<std::string>& warnings);

struct OneColumn {
    Annotation values;
    /// With the names and numbers that an export of labels has in `name` and `row`.
    RowList rows;
};

/// The values of a matrix that has one column, or one that is named `column`; in a text file, the
/// dataset may name another. Without a dataset, the file's obvious one is taken; `howToName` is for
/// the error if there is none.
OneColumn readOneColumn(SourceAddress address, std::string column, const OptionHint& howToName,
                        Monitor& monitor);

/// The source rows that are in one of these clusters in an iteration of a run, ascending.
std::vector<std::int64_t> rowsInClusters(const DatasetInfo& dataset, const Snapshot& shown,
                                         std::span<const int> clusters);

/// `choice` with these ascending source rows. Throws Error if there are none.
RowChoice withRows(RowChoice choice, std::vector<std::int64_t> rows);

/// Row numbers mean other rows in a source that has changed. So it is an Error, which names the
/// `rows` and ends in the `remedy`, if the source no longer gives the dataset that was `read`.
void requireSameRows(const DatasetInfo& read, const std::string& rows, const std::string& remedy,
                     const SourceOpener& open, Monitor& monitor,
                     const RunDetails* stored = nullptr);

/// The rows of `source` that a request names. The files that they come from are added to the
/// output's inputs. It is an Error if they are not rows of that source, or if the output is the
/// file that names them.
RowChoice chooseRows(const RowRequest& request, RowSource& source, ExportRequest& output,
                     std::vector<std::string>& warnings, const Context& context);

} // namespace lloydscope
