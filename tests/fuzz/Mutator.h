#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lloydscope::fuzz {

/// Changes an input by whole words and lines, which keeps far more of it readable than changing
/// bytes does.
class Mutator {
public:
    /// Takes its words and lines from the seeds.
    explicit Mutator(const std::vector<std::string>& seeds);

    /// The same arguments give the same result.
    std::string mutated(std::string input, std::uint32_t choice) const;

private:
    std::vector<std::string> m_words;
    std::vector<std::string> m_lines;
};

/// Changes a few bytes in place, or cuts the input short. The same arguments give the same result.
std::string withChangedBytes(std::string input, std::uint32_t choice);

} // namespace lloydscope::fuzz
