#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as messages show them, the same in every locale.
namespace lloydscope {

/// "1,234,567".
std::string formatCount(std::int64_t count);

/// "1 row", "1,200 rows".
std::string formatCount(std::int64_t count, std::string_view noun);

/// "512 B", "1.2 GB", in powers of 1000.
std::string formatBytes(double bytes);

} // namespace lloydscope
