#pragma once

// The one choice of instruction sets. A file of kernels includes this before any header of Highway,
// which then compiles that file once for each of them and picks the best one at run time.
//
// These are the ones that differ for us: the baseline, FMA with 256 bits, 512 bits, 512 bits with
// VNNI and, for a file that asks for it, the processors with AMX.
#ifdef LLOYDSCOPE_WITH_AMX
#define LLOYDSCOPE_AMX_TARGET HWY_AVX3_SPR
#else
#define LLOYDSCOPE_AMX_TARGET 0
#endif
#define HWY_DISABLED_TARGETS                                                                       \
    (~(HWY_EMU128 | HWY_SCALAR | HWY_SSE2 | HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL |                    \
       LLOYDSCOPE_AMX_TARGET))
