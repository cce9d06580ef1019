#pragma once

#include <string_view>

namespace lloydscope::csv {

/// The separator that a first line "sep=;" names, or else the one that makes the most numbers of
/// a file's first lines. A single column gets one that is not in its numbers.
char chooseSeparator(std::string_view sample);

/// "sep=;", which tells Excel the separator.
bool namesSeparator(std::string_view line);

} // namespace lloydscope::csv
