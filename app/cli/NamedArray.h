#pragma once

#include "core/data/Matching.h"
#include "core/export/Result.h"
#include "core/io/Catalogue.h"

// Arguments of the form FILE:PATH, and the rows that they stand for.
namespace lloydscope::cli {

/// The dataset is what follows the colon, and may be empty.
SourceAddress splitArgument(const std::string& argument);

/// Empty unless the values can be the numbers of distinct rows. Those of an image's pixels repeat.
std::vector<std::int64_t> asRowNumbers(const Annotation& values);

RowList rowsOf(RowSource& source, const Monitor& monitor);
RowList rowsOf(const Result& run, const std::string& title);

struct OneColumn {
    Annotation values;
    RowList rows;
};

/// The values of a matrix that has one column, or one that is named `column`; in a text file, the
/// dataset may name another. Its rows have the
/// names and numbers that an export of labels has in `name` and `row`. Without a dataset, the
/// file's obvious one is taken; `howToName` is for the error if there is none. Throws Cancelled or
/// Error.
OneColumn readOneColumn(SourceAddress address, std::string column, const std::string& howToName,
                        Monitor& monitor);

} // namespace lloydscope::cli
