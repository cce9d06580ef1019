#pragma once

#include "core/matrix/SourceInfo.h"

namespace lloydscope {

/// For each column of `first`, its place in `other`; empty if that is the same for all. Only a gene
/// may be lacking, and then has -1. Throws Error if the rows of the two cannot be joined.
std::vector<int> columnOrder(const SourceInfo& first, const SourceInfo& other);

} // namespace lloydscope
