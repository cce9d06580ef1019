#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

namespace lloydscope {

/// All the rows of an annotation, read in pieces so that millions of names can be cancelled. An
/// unused category is dropped. Throws Cancelled, or what `read` throws.
Annotation readWholeAnnotation(const AnnotationReader& read, std::int64_t rows,
                               const Monitor& monitor);

/// The same for all of a source's annotations, but only at `rows`, which rise. It reads them all
/// for `pieceRows` rows before it goes on, as suits a file that stores them row by row.
std::vector<Annotation> readAnnotationsAt(RowSource& source, std::span<const std::int64_t> rows,
                                          std::int64_t pieceRows, const Monitor& monitor);

/// Keeps the values at `rows`, which rise. The first value is that of the row `first`.
void keepRows(Annotation& values, std::span<const std::int64_t> rows, std::int64_t first = 0);

} // namespace lloydscope
