#pragma once

#include "core/matrix/Annotation.h"
#include "core/matrix/SourceInfo.h"

// Pairs the rows or the columns of two sources by their names.
namespace lloydscope {

/// Begins the sentence that lists the names there are, after one that was not found.
constexpr std::string_view choicesLead = "The choices are ";

/// Where some columns are found among others. `places` is of use only if no name is
/// lacking or repeated.
struct ColumnMatch {
    std::vector<std::int64_t> places;
    // Each name stands once and in quotes, for a message.
    std::vector<std::string> lacking;  ///< The others do not have the name.
    std::vector<std::string> repeated; ///< Both lists have it, and one of them more than once.
};

/// Finds `names` among `others`: those at the places `wanted`, or all if that is empty. Equal lists
/// match by place, whatever they repeat.
ColumnMatch matchColumns(std::span<const std::string> names, std::span<const std::string> others,
                         std::span<const std::int32_t> wanted = {});

/// Whether the columns have titles of their own: names, or places on an axis.
bool hasColumnTitles(const SourceInfo& source);
/// The same for what columnName() gives, where "column 7" and mere counting stand in for a title.
bool hasColumnTitles(std::span<const std::string> names);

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
