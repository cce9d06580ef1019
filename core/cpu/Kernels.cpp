#include "core/cpu/Kernels.h"

#define LLOYDSCOPE_WITH_AMX
#include "core/base/Simd.h"
#include "core/kmeans/Distance.h"

#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cstring>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/Kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "core/cpu/kernels/Bounds-inl.h"
#include "core/cpu/kernels/Distances-inl.h"
#include "core/cpu/kernels/Pairs-inl.h"
#include "core/cpu/kernels/Quantise-inl.h"
#include "core/cpu/kernels/Scan-inl.h"
#include "core/cpu/kernels/Sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

const Kernels* kernelTable() {
    static const Kernels table{.target = hwy::TargetName(HWY_TARGET),
                               .panelRows = panelRows,
                               .tilePoints = HWY_TARGET == HWY_AVX3_SPR ? lanes : tilePoints,
                               .survey = survey,
                               .moveRow = moveRow,
                               .quantise = quantise,
                               .loosen = loosen,
                               .listUnsettled = listUnsettled,
                               .listByGroup = listByGroup,
                               .scanAll = scanAll,
                               .scanGroup = scanGroup,
                               .listWithinReach = listWithinReach,
                               .listPairs = listPairs,
                               .rankRows = rankRows,
                               .directSquares = directSquares,
                               .exactDistances = exactDistances};
    return &table;
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lloydscope::cpu {

HWY_EXPORT(kernelTable);

bool mayUseAmx() {
    static const bool granted = [] {
        constexpr unsigned amxInt8 = 1U << 25;
        constexpr long requestPermission = 0x1023; // ARCH_REQ_XCOMP_PERM, which older headers lack.
        constexpr long tileData = 18;
        unsigned unused = 0;
        unsigned features = 0;
        __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
        return (features & amxInt8) != 0 &&
               syscall(SYS_arch_prctl, requestPermission, tileData) == 0;
    }();
    return granted;
}

const Kernels& bestKernels() {
    return *HWY_DYNAMIC_DISPATCH(kernelTable)();
}

std::int64_t compiledTargets() {
    return HWY_TARGETS;
}

} // namespace lloydscope::cpu
#endif
