#pragma once

#include "core/base/Communicator.h"
#include "core/kmeans/Engine.h"
#include "core/matrix/Matrix.h"
#include "core/matrix/RowFeed.h"

namespace lloydscope {

/// The engine that does just what the definitions say. Every other engine is tested against it, bit
/// for bit. The matrix must be in host memory, and outlive it.
std::unique_ptr<Engine> makeReferenceEngine(const Matrix& matrix, int threads = 1);

/// One engine over the rows of several, in the order given, which work at the same time. Its
/// results are those of a single engine over all the rows, bit for bit.
///
/// With `ranks`, which must outlive it, the rows are those of every rank's shards, and all ranks
/// make the same calls and get the same answers. An iteration then costs one Communicator::addUp.
/// If the first rank's plan records moves, it alone gets them, by a Communicator::join more.
std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards,
                                          Communicator* ranks = nullptr);

/// Makes an engine over rows that outlive it.
using EngineMaker = std::function<std::unique_ptr<Engine>(const Matrix& rows)>;

/// An engine over a range of rows that do not fit in memory. Each pass reads them block by block,
/// and an iteration gives each block to an engine of its own. It keeps 8 bytes a row. The feed must
/// outlive it, as must `cancel`, which can end copyRows().
std::unique_ptr<Engine> makeFedEngine(RowFeed& feed, RowRange range, EngineMaker make,
                                      const Monitor& cancel);

} // namespace lloydscope
