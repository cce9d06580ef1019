#pragma once

#include "tests/support/Samples.h"

#include <QString>

#include <array>
#include <cmath>

namespace lloydscope::test {

constexpr std::array hardKinds{"blobs", "far tight groups", "ties",  "huge",
                               "tiny",  "outliers",         "copies"};

/// Rows of one of those kinds, on which a screen's bounds are put to the test.
inline Sample hardRows(const QString& kind, int rows, int columns) {
    const Sample blobs = blobRows(rows, columns, 12, 0.2F, 3);
    if (kind == "far tight groups")
        return blobRows(rows, columns, 5, 1e-6F, 4);
    if (kind == "ties")
        return uniformRows(rows, columns, 5).map([](float x) { return std::floor(3 * x); });
    if (kind == "huge")
        return blobs.map([](float x) { return x * 5e37; });
    if (kind == "tiny")
        return blobs.map([](float x) { return x * 1e-42; });
    Sample data = blobs;
    for (std::size_t index = 0; kind == "outliers" && index < data.values.size(); index += 997)
        data.values[index] = index % 2 == 0 ? 1e30F : -300;
    for (std::size_t index = 0; kind == "copies" && index < data.values.size(); ++index)
        data.values[index] =
            blobs.values[index / columns % 3 == 0 ? index : index % (std::size_t(5) * columns)];
    return data;
}

} // namespace lloydscope::test
