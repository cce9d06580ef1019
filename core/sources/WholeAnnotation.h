#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"

namespace lloydscope {

/// All the rows of an annotation, read in pieces so that millions of names can be cancelled. An
/// unused category is dropped. Throws Cancelled, or what `read` throws.
Annotation readWholeAnnotation(const AnnotationReader& read, std::int64_t rows,
                               const Monitor& monitor);
/// All the rows of one of the source's annotations.
Annotation readWholeAnnotation(RowSource& source, int annotation, const Monitor& monitor);

/// How many rows to take at a time when annotation after annotation is read. A file that stores
/// whole rows keeps so many at hand, and is not read again for each.
std::int64_t annotationBlockRows(const RowSource& source);

/// All of a source's annotations at `rows`, which rise, in one pass.
std::vector<Annotation> readAnnotationsAt(RowSource& source, std::span<const std::int64_t> rows,
                                          const Monitor& monitor);

/// One annotation at `rows`, which rise. Rows up to `mostGap` apart are read together.
Annotation readAnnotationAt(const AnnotationReader& read, std::span<const std::int64_t> rows,
                            const Monitor& monitor, std::int64_t mostGap = 256);

/// The values at `rows`, in any order, with a gap for -1. It has only the categories that it uses.
Annotation pickRows(const Annotation& values, std::span<const std::int64_t> rows);

/// Keeps the values at `rows`, which rise. The first value is that of the row `first`.
void keepRows(Annotation& values, std::span<const std::int64_t> rows, std::int64_t first = 0);

} // namespace lloydscope
