#pragma once

#include <optional>
#include <string_view>

// Which character parts the cells of a table in text, to judge by its first lines.
namespace lloydscope::csv {

/// That of a first line such as "sep=;", which tells it to Excel.
std::optional<char> namedSeparator(std::string_view line);

/// The separator that fits the header, or else yields the most numbers. A single column gets a
/// separator that is not in its numbers.
char chooseSeparator(std::string_view sample);

/// For a table that may have no numbers to go by.
char separatorOfHeader(std::string_view table);

} // namespace lloydscope::csv
