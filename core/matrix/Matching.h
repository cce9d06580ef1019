#pragma once

#include "core/data/Annotation.h"

// Pairs the rows or the columns of two sources by their names.
namespace lloydscope {

/// What matchNames() gives in place of a place.
enum NoMatch : std::int64_t {
    LackingName = -1, ///< The other list does not have the name.
    RepeatedName = -2 ///< Both have it, and one of them more than once.
};

/// For each of `names`, its place among `others`. Equal lists match by place, whatever they repeat.
std::vector<std::int64_t> matchNames(std::span<const std::string> names,
                                     std::span<const std::string> others);

/// Those of `names` whose place is `fault`, each once and in quotes, for a message.
std::vector<std::string> namesWith(NoMatch fault, std::span<const std::string> names,
                                   std::span<const std::int64_t> places);

/// Whether the names only count, from 0 or 1, as pandas and R write them where there are none.
bool onlyCount(std::span<const std::string> names);

/// Each row's value as text.
std::vector<std::string> namesFrom(const Annotation& values);

/// What a file says about who its rows are.
struct RowList {
    std::string title; ///< For messages.
    std::int64_t count = 0;
    std::vector<std::string> names = {}; ///< One per row, or empty.
    /// One per row, or empty: its place in the source that the file was made from. No two are
    /// equal.
    std::vector<std::int64_t> numbers = {};
};

/// For each row of `other`, the same row of `own`, or -1. It is empty if all rows are in the same
/// places. Names fit if one list has all of the other's. Adds a warning if only one list has names,
/// and throws Error if the lists do not fit.
std::vector<std::int64_t> matchRows(const RowList& own, const RowList& other,
                                    std::vector<std::string>& warnings);

/// Puts one label for each row of a list in the order of the `count` rows that matchRows() has
/// found `places` among. A row without a label gets -1.
std::vector<std::int32_t> labelsInOrder(std::vector<std::int32_t> labels,
                                        std::span<const std::int64_t> places, std::int64_t count);

} // namespace lloydscope
