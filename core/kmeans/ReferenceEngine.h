#pragma once

#include "core/data/Matrix.h"
#include "core/kmeans/Engine.h"

namespace lloydscope {

/// The engine that does just what the definitions say, on one thread. Every other engine is tested
/// against it, bit for bit. The matrix must outlive it.
std::unique_ptr<Engine> makeReferenceEngine(const Matrix& matrix);

} // namespace lloydscope
