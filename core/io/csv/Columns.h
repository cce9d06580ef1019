#pragma once

#include "core/data/SourceInfo.h"
#include "core/io/csv/Survey.h"

namespace lloydscope::csv {

struct Column {
    enum class Role { Feature, Annotation, RowNames };

    std::size_t cell = 0; ///< Its place in a record.
    std::string name;
    Role role = Role::Feature;
    bool isText = false;
    bool isInteger = false;
    Mark mark = Mark::Point;
};

struct Columns {
    std::vector<Column> list; ///< Without those that have neither a name nor a value.
    std::optional<Axis> axis; ///< If the features' names are places on one.
    std::vector<std::string> notes;

    int features() const;
};

/// Decides what each column is, and reorders the survey's hashes. Throws Error for numbers that
/// can be read in two ways and for a table without any, unless only its start was surveyed.
Columns chooseColumns(const TextFile& file, const Dialect& dialect, Survey& survey);

} // namespace lloydscope::csv
