#pragma once

#include "core/base/Communicator.h"
#include "core/base/Monitor.h"
#include "core/matrix/Recipe.h"
#include "core/matrix/RowSource.h"

namespace lloydscope::prepare {

struct RowTest;

/// Throws Error for a `where` that is misspelt or, if there is a `source`, does not suit it.
void checkWhere(std::string_view where, const SourceInfo* source);

/// A recipe's `where` and `within`, for one source. A missing value meets no condition.
class RowFilter {
public:
    /// Throws Error if either does not suit the source.
    RowFilter(std::string_view where, const SourceInfo& source, const RowChoice& within);
    ~RowFilter();

    /// Reads this rank's share of the columns and annotations that are compared. Returns a sentence
    /// for each text that no row has. Throws Cancelled or Error.
    std::vector<std::string> read(RowSource& source, Communicator& ranks, Monitor& monitor);

    /// For a row that read() has seen, from any thread.
    bool keeps(std::int64_t row, double total) const;

private:
    std::vector<RowTest> m_tests;
    /// Per row; empty if all are.
    std::vector<bool> m_isWithin;
};

} // namespace lloydscope::prepare
