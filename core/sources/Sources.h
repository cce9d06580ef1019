#pragma once

#include "core/base/Error.h"
#include "core/base/Monitor.h"
#include "core/matrix/Catalogue.h"
#include "core/matrix/RowSource.h"

#include <functional>
#include <memory>
#include <span>

// Lists files and opens their matrices, whatever their format. Everything here may be called from
// any thread, and keeps no file open or locked beyond the life of what it returns.
namespace lloydscope {

/// A square sparse matrix does not say whether it is CSR or CSC. ReadOptions::sparseFormat does.
class SparseFormatError : public Error {
public:
    using Error::Error;
};

/// Is given the paths of a file whose listing takes a while, before anything is known about them.
using OutlineListener = std::function<void(Catalogue outline)>;

/// Throws Cancelled, or Error for a file that is missing, unreadable, cut short or of no known
/// kind.
Catalogue readCatalogue(const std::string& file, Monitor& monitor,
                        const OutlineListener& listener = {}, const ReadOptions& reading = {});

/// The names, with each folder's shards in its place and in the order of their numbers. A folder
/// without any stays, and opening it says so. Throws Error.
std::vector<std::string> withShards(std::span<const std::string> names);

/// "FILE:PATH", or just "FILE". Both halves may hold colons, so the file is the longest start that
/// exists.
SourceAddress splitAtColon(const std::string& name);

/// Whether a file is read as a table in text.
bool isTextFile(const std::string& file);

/// Opens a matrix as its own tool shows it. `monitor`, which must outlive the source, can cancel
/// within one read. Throws Cancelled or Error.
std::unique_ptr<RowSource> openSource(const SourceAddress& address, const Monitor& monitor);

/// What to open when no dataset is named: the likeliest matrix, or else a file's only dataset,
/// since trying that gives the cause and the remedy. Null if there is neither.
const CatalogueEntry* entryToTry(const Catalogue& catalogue);

/// Points `address` at one dataset, or at several as the members of their group. Throws Error if
/// they are not all in one.
void nameDatasets(SourceAddress& address, std::span<const std::string> paths);

/// The files that an address names, then all that their external links, virtual datasets and
/// external storage may lead to, then its table of annotations. Where a name fits several files, it
/// lists each.
std::vector<std::string> filesOf(const SourceAddress& source);

/// Those of them that the address does not name, and that hold the dataset or a part of it. It is
/// quick however many other objects the files have.
std::vector<std::string> filesBehind(const SourceAddress& source);

/// Whether the file system vouches that nothing has touched any of filesOf() since the program
/// started.
bool isUntouchedSinceLaunch(const SourceAddress& source);

} // namespace lloydscope
