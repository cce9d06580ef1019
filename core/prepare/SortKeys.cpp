#include "core/prepare/SortKeys.h"

#include "core/base/Simd.h"

// Highway's own build of VQSort takes 7 MB, for every type of key, so this compiles just one.
#define VQSORT_ONLY_STATIC 1

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/prepare/SortKeys.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/sort/vqsort-inl.h>

HWY_BEFORE_NAMESPACE();
namespace lloydscope::prepare::HWY_NAMESPACE {

void sortAscending(std::uint64_t* keys, std::size_t count) {
    hwy::HWY_NAMESPACE::VQSortStatic(keys, count, hwy::SortAscending());
}

} // namespace lloydscope::prepare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope::prepare {

HWY_EXPORT(sortAscending);

void sortKeys(std::span<std::uint64_t> keys) {
    HWY_DYNAMIC_DISPATCH(sortAscending)(keys.data(), keys.size());
}

} // namespace lloydscope::prepare
#endif
