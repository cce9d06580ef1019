// libxxhash is built for the baseline, and this file for AVX2. It must therefore use no inline
// function that another file could share.
#include "core/prepare/HashAvx2.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lloydscope::prepare {

void hashWithAvx2(const void* bytes, std::size_t size, std::uint64_t* words) {
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    words[0] = hash.low64;
    words[1] = hash.high64;
}

} // namespace lloydscope::prepare
