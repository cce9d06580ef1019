#pragma once

#include <string>

namespace lloydscope::fuzz {

/// Lists a file, opens each entry and reads its first and last rows in every way that a RowSource
/// offers. Expects the ways to agree. Returns whether the likeliest matrix was read.
bool readEverything(const std::string& file);

} // namespace lloydscope::fuzz
