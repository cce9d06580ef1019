#pragma once

#include "core/data/Catalogue.h"
#include "core/data/Error.h"
#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

#include <memory>

// Everything in core/io may be called from any thread, and keeps no file open or locked beyond the
// life of what it returns.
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

/// Whether a file that opens is a table in text.
bool isTextFile(const std::string& file, const ReadOptions& reading);

/// Opens a matrix as its own tool shows it. `monitor`, which must outlive the source, can cancel
/// within one read. Throws Cancelled or Error.
std::unique_ptr<RowSource> openSource(const SourceAddress& address, const Monitor& monitor);

} // namespace lloydscope
