#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lloydscope {

/// One step of preparation, with what it learned from the data. A run file stores it as it is.
struct FittedStep {
    std::string name; ///< As a recipe spells it: "log1p", "top:2000".
    /// By name: "mean", "components" and so on. docs/run-file.md lists each step's.
    std::map<std::string, std::vector<double>> arrays;

    bool operator==(const FittedStep&) const = default;
};

/// What was fitted to a source, and makes the same of any other row.
struct Preparation {
    /// The source's columns that go in, ascending.
    std::vector<std::int32_t> columns;
    /// What a missing value becomes, for each of those. Empty unless gaps are filled.
    std::vector<double> fill;
    std::vector<FittedStep> steps;

    bool operator==(const Preparation&) const = default;
};

} // namespace lloydscope
