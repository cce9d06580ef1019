#pragma once

#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The scale of seedWeight at which the rows were last weighed, and their total weight.
struct Weighing {
    double scale = 0;
    std::uint64_t total = 0;
};

/// Extends `seeds`, which holds the first, to K. `weighing` must have a total above 0.
void extendByAfkMc2(Engine& engine, std::vector<float>& seeds, int k, std::uint64_t seed,
                    const Weighing& weighing, Monitor& monitor);

} // namespace lloydscope
