#pragma once

#include <array>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace lloydscope::fuzz {

/// A parser under test. Any input is either read or refused with an Error; all else is a finding.
struct Target {
    std::string_view name;
    /// Returns whether anything was read.
    bool (*run)(std::string_view input);
    /// Inputs that are read.
    std::vector<std::string> (*seeds)();
    /// Its inputs have no words and lines to change.
    bool isBinary = false;
};

extern const Target csv, npy, chunks, layouts, history, classic, picture, tiff, envi, ply;
inline constexpr std::array targets{&csv,     &npy,     &chunks, &layouts, &history,
                                    &classic, &picture, &tiff,   &envi,    &ply};

/// Exits if there is none.
const Target& targetCalled(std::string_view name);

/// Aborts unless the condition holds.
void expect(bool condition, std::source_location place = std::source_location::current());

/// Replaces this process's one input file, and returns its name.
std::string inputFile(std::string_view bytes);

std::string contentOf(const std::string& file);

/// Leaves the process a gigabyte beyond what it has, so that readers must ask before they take
/// more.
void capMemory();

} // namespace lloydscope::fuzz
