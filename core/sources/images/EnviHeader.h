#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lloydscope::image {

/// The text that describes an ENVI image's data file. Keys are in lower case. Everything here
/// throws Failure.
class EnviHeader {
public:
    /// Whether the file begins as one does.
    static bool recognises(const std::string& file);

    explicit EnviHeader(const std::string& file);

    /// In lower case; empty if the key is absent.
    std::string word(const std::string& key) const;
    /// The items between braces.
    std::vector<std::string> texts(const std::string& key) const;
    /// None unless every item is a number.
    std::vector<double> numbers(const std::string& key) const;
    /// A whole number that is not negative. Without `fallback`, the key must be there.
    std::int64_t count(const std::string& key, std::optional<std::int64_t> fallback = {}) const;

private:
    std::map<std::string, std::string> m_values;
};

} // namespace lloydscope::image
