#pragma once

#include "core/base/Error.h"
#include "core/matrix/Overview.h"
#include "core/pipeline/Request.h"
#include "core/sources/Sources.h"

// The first stage: from the names that a user gives to a source, its preview or a saved run. What
// takes a monitor throws Cancelled or Error.
namespace lloydscope {

/// The path of the file's obvious matrix. Without one, throws an Error that names the likeliest
/// and adds its path to the value of `howToName`.
std::string obviousDataset(const Catalogue& catalogue, const OptionHint& howToName);

/// The source that a request means: without a dataset, the obvious one. `columns`, as a recipe has
/// them, tell whether the vectors or the plain columns of a table in text are meant.
SourceAddress findSource(const SourceRequest& request, const std::string& columns,
                         Monitor& monitor);

/// The same for a front end that shows its choice, and so may take one that is not obvious.
/// `catalogue` is that of the first file. Throws Error if there is none to try.
SourceAddress likeliestSource(const SourceRequest& request, const std::string& columns,
                              const Catalogue& catalogue);

/// As findSource, but a file that has the dataset of a `model` is read as the model's source was,
/// unless the request says otherwise.
SourceAddress findSourceLike(const SourceInfo& model, SourceRequest request, Monitor& monitor);

/// A source before any recipe is applied to it. Shared between threads as a constant.
struct SourcePreview {
    SourceAddress address;
    Overview overview;
    /// The default recipe for generated rows, which are meant to be seen as they are.
    Suggestion suggestion;
    /// Whether it is a table in text, and so has lines of which one may be its header.
    bool isText = false;
};

SourcePreview previewSource(const SourceAddress& address, std::int64_t headRows,
                            const SourceOpener& open, Monitor& monitor);

/// Reads a run, and points it at its source. The run file, and the source where it was and where it
/// is, are added to the inputs of `rules`.
Result openSavedRun(const SavedRunRequest& request, WriteRules& rules, Monitor& monitor);

/// readSourceAs(), but false if the source does not open. Reading it will then say why.
bool tryToReadAs(DatasetInfo& info, const ReadOptions& given, const Monitor& monitor);

/// Whether both exist and are one file.
bool isSameFile(const std::string& one, const std::string& other);

/// "FILE:PATH", or just the file, for messages.
std::string fileAndPath(const SourceAddress& address);

} // namespace lloydscope
