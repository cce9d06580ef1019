#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

namespace lloydscope {

/// All the rows of an annotation, read in pieces so that millions of names can be cancelled. An
/// unused category is dropped. Throws Cancelled, or what `read` throws.
Annotation readWholeAnnotation(const AnnotationReader& read, std::int64_t rows,
                               const Monitor& monitor);

} // namespace lloydscope
