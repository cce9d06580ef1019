#pragma once

#include <cstdint>

// The most that Lloydscope takes, as docs/limits.md states it.
namespace lloydscope::limits {

constexpr std::int64_t rows = 1'000'000'000'000;
constexpr int columns = 100'000'000;
/// Rows times columns.
constexpr std::int64_t values = 100'000'000'000'000;
constexpr int clusters = 100'000'000;
/// Names in the path of a dataset or group.
constexpr int depth = 1000;

} // namespace lloydscope::limits
