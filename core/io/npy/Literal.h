#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// NumPy's .npy files. Everything here throws hdf5::Failure.
namespace lloydscope::npy {

/// The Python values that a header is written in.
struct Literal {
    enum class Kind { Text, Integer, Sequence };

    Kind kind = Kind::Integer;
    std::string text = {};
    std::int64_t integer = 0; ///< 1 for True and 0 for False.
    /// Of a tuple or a list; for a dictionary, keys and values in turn.
    std::vector<Literal> items = {};

    /// Throws unless it is of this kind.
    const Literal& as(Kind wanted) const;
    /// The value for a dictionary's key.
    const Literal& at(std::string_view key) const;
};

Literal parseLiteral(std::string_view utf8);

std::string toUtf8(const std::u32string& text);

} // namespace lloydscope::npy
