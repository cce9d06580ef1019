#pragma once

#include <QString>

#include <vector>

namespace lloydscope {

struct Tick {
    double value;
    QString label;
};

/// At most about `count` round values from `low` to `high`, no closer than `minimumStep`, labelled
/// with just the digits that tell them apart. None if the range is empty or beyond double.
std::vector<Tick> roundTicks(double low, double high, double count, double minimumStep = 0);

} // namespace lloydscope
