#pragma once

#include "core/data/Dataset.h"

namespace lloydscope {

/// Anything with one value per row that can be an axis or a colour, clustered or not.
struct RowField {
    enum class Kind { Column, Annotation, Total };

    Kind kind = Kind::Column;
    /// Into the source's columns or annotations.
    int index = 0;

    auto operator<=>(const RowField&) const = default;
};

std::string fieldName(const SourceInfo& source, RowField field);

/// The totals, where the dataset has them, then the annotations, then the source's columns.
std::vector<RowField> fieldsOf(const Dataset& dataset);

bool holdsText(const SourceInfo& source, RowField field);

/// One value per matrix row, in the source's units. `source` may be null for the totals.
/// Throws Cancelled or Error.
Annotation readField(const Dataset& dataset, RowSource* source, RowField field);

} // namespace lloydscope
