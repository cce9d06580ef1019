#pragma once

#include "core/sources/FileFormat.h"

// A few bytes can declare a matrix that would take days to stream. Counts are doubles here, since
// their products may overflow any integer.
namespace lloydscope {

/// Up to so many values, nobody asks how much of them is stored.
constexpr double mostValuesOnTrust = 1e8;
/// Beyond that, one part in so many must be.
constexpr double mostDeclaredPerWritten = 1000;

/// The limit that a matrix of this shape is past, if any.
std::optional<Obstacle> sizeObstacle(double rows, double columns);
std::optional<Obstacle> valuesObstacle(double values);

/// For a path of more names than limits::depth.
Obstacle depthObstacle();

/// For `declared` values, of which too few have been written.
Obstacle unwrittenObstacle(double declared);

/// sizeObstacle, or that the source's files are too small to be holding it. That finds what is made
/// of parts which each pass: a group of unwritten datasets, or one that is mapped many times.
std::optional<Obstacle> sourceObstacle(const RowSource& source);

/// Throws an Error that names the source.
[[noreturn]] void refuse(const SourceInfo& info, const Obstacle& obstacle);
void requireNone(const std::optional<Obstacle>& obstacle, const SourceInfo& info);

} // namespace lloydscope
