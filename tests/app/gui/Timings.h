#pragma once

#include <QString>

#include <algorithm>
#include <vector>

namespace lloydscope::test {

/// Prints a line of a benchmark. `stall` is left out if it is 0.
inline void report(const char* what, std::vector<double> seconds, double stall = 0) {
    std::ranges::sort(seconds);
    qInfo(
        "%-34s median %4.0f ms, longest %4.0f ms%s", what, 1000 * seconds[seconds.size() / 2],
        1000 * seconds.back(),
        qPrintable(stall > 0 ? QString(", longest stall %1 ms").arg(1000 * stall, 3, 'f', 0) : ""));
}

} // namespace lloydscope::test
