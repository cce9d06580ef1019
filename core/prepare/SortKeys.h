#pragma once

#include <cstdint>
#include <span>

namespace lloydscope::prepare {

/// Ascending, on the calling thread, and several times as fast as std::sort.
void sortKeys(std::span<std::uint64_t> keys);

} // namespace lloydscope::prepare
