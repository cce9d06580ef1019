#pragma once

#include <cstddef>
#include <cstdint>

namespace lloydscope::prepare {

/// XXH3's 128-bit hash, the low word first, for a processor that has AVX2.
void hashWithAvx2(const void* bytes, std::size_t size, std::uint64_t* words);

} // namespace lloydscope::prepare
