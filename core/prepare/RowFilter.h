#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowChoice.h"
#include "core/data/RowSource.h"
#include "core/data/Team.h"
#include "core/prepare/Spelling.h"

namespace lloydscope::prepare {

/// One comparison of a recipe's `where`.
struct Condition {
    /// Whether `or` stands before it. `and` binds more tightly.
    bool beginsAlternative = false;
    Word name;
    bool ifLess = false;
    bool ifEqual = false;
    bool ifGreater = false;
    std::string value;
};

/// Throws Error for a text that is misspelt.
std::vector<Condition> parseWhere(std::string_view where);

/// A recipe's `where` and `within`, for one source. A missing value meets no condition.
class RowFilter {
public:
    /// Throws Error for a condition that does not suit the source.
    RowFilter(std::string_view where, const SourceInfo& source, const RowChoice& within = {});

    /// Reads this member's share of the columns and annotations that are compared. Returns a
    /// sentence for each text that no row has. Throws Cancelled or Error.
    std::vector<std::string> read(RowSource& source, Team& team, Monitor& monitor);

    /// For a row that read() has seen, from any thread.
    bool keeps(std::int64_t row, double total) const;

private:
    struct Test : Condition {
        enum class Of { Column, Annotation, Total };
        Of of = Of::Total;
        int index = 0;
        bool isText = false;
        /// Holds any double and any 64-bit integer.
        long double number = 0;
        std::vector<bool> results = {}; ///< Per row, but for the total.

        bool holds(long double left, long double right) const {
            return left < right ? ifLess : left > right ? ifGreater : left == right && ifEqual;
        }
        /// For a text, or for the digits of a number: integers beyond int64 come as those.
        bool holdsForText(const std::string& text) const;
        void addResults(const Annotation& values);
    };

    static Test resolve(const Condition& condition, const SourceInfo& source);

    std::vector<Test> m_tests;
    /// Per row; empty if all are.
    std::vector<bool> m_isWithin;
};

} // namespace lloydscope::prepare
