#pragma once

#include "core/data/Annotation.h"
#include "core/data/Dataset.h"
#include "core/data/RowSource.h"
#include "core/kmeans/Moment.h"

namespace lloydscope {

/// Anything with one value per row that can be an axis or a colour, clustered or not.
struct RowField {
    enum class Kind { Column, Annotation, Total, Distance, Moves };

    Kind kind = Kind::Column;
    /// Into the source's columns or annotations.
    int index = 0;

    bool isOfSource() const { return kind == Kind::Column || kind == Kind::Annotation; }
    /// Whether it changes with the iteration.
    bool isOfRun() const { return kind == Kind::Distance || kind == Kind::Moves; }
    auto operator<=>(const RowField&) const = default;
};

// `source` is the dataset's own, or another with the same rows.

std::string fieldName(const SourceInfo& source, RowField field);

/// "column:x" and so on, as a SavedView names it.
std::string fieldKey(const SourceInfo& source, RowField field);
/// The first of `fields` with this key.
std::optional<RowField> findField(const SourceInfo& source, std::span<const RowField> fields,
                                  const std::string& key);

/// Those of a run, the totals where the dataset has them, the annotations, and the columns.
std::vector<RowField> fieldsOf(const Dataset& dataset, const SourceInfo& source);

bool holdsText(const SourceInfo& source, RowField field);

/// One value per matrix row, in the source's units. `source` may be null unless the field is of it.
/// Those of a run are missing at a moment of none. Throws Cancelled or Error.
Annotation readField(const Dataset& dataset, RowSource* source, const Moment& moment,
                     RowField field, Monitor& monitor);

} // namespace lloydscope
