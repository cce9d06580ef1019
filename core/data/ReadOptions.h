#pragma once

#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// What a user says about a file that the file itself does not, spelled as on the command line.
/// readOptionTable() describes each member. An empty one leaves the matter to the file.
struct ReadOptions {
    std::string featureAxis = {};
    std::string encoding = {};
    std::string header = {};
    std::string sparseFormat = {};

    /// These options, with those that `given` has in their place.
    ReadOptions with(const ReadOptions& given) const;

    bool operator==(const ReadOptions&) const = default;
};

/// One read option, for the command line, the window and the run file alike.
struct ReadOption {
    std::string name;      ///< "feature-axis": the flag without its dashes.
    std::string attribute; ///< Its name in a run file.
    std::string valueName; ///< What stands for the value in the help: "AXIS".
    std::string help;
    std::string ReadOptions::* member;
};

std::span<const ReadOption> readOptionTable();

/// Throws Error for a value that suits no file.
void checkSpelling(const ReadOptions& options);

} // namespace lloydscope
