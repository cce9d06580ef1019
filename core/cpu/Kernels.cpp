#include "core/cpu/Kernels.h"

#include "core/kmeans/ExactDistance.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cstring>
#include <limits>

// Highway compiles this file once for each instruction set. These are the ones that differ for us:
// the baseline, FMA with 256 bits, 512 bits, and 512 bits with VNNI.
#define HWY_DISABLED_TARGETS (~(HWY_STATIC_FALLBACKS | HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL))
#define HWY_STATIC_FALLBACKS (HWY_EMU128 | HWY_SCALAR | HWY_SSE2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/Kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "core/cpu/kernels/Bounds-inl.h"
#include "core/cpu/kernels/Distances-inl.h"
#include "core/cpu/kernels/Quantise-inl.h"
#include "core/cpu/kernels/Scan-inl.h"
#include "core/cpu/kernels/Sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

const Kernels* kernelTable() {
    static const Kernels table{.target = hwy::TargetName(HWY_TARGET),
                               .panelRows = panelRows,
                               .survey = survey,
                               .moveRow = moveRow,
                               .quantise = quantise,
                               .loosen = loosen,
                               .listUnsettled = listUnsettled,
                               .listByGroup = listByGroup,
                               .scanAll = scanAll,
                               .scanGroup = scanGroup,
                               .listWithinReach = listWithinReach,
                               .directSquares = directSquares,
                               .exactDistances = exactDistances};
    return &table;
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope::cpu {

HWY_EXPORT(kernelTable);

const Kernels& bestKernels() {
    return *HWY_DYNAMIC_DISPATCH(kernelTable)();
}

std::int64_t compiledTargets() {
    return HWY_TARGETS;
}

} // namespace lloydscope::cpu
#endif
