#pragma once

#include <cstdint>
#include <variant>
#include <vector>

// Arrays of any rank, whatever file they lie in.
namespace lloydscope::array {

/// One number per axis, the slowest axis of the stored array first.
using Extent = std::vector<std::int64_t>;

struct Box {
    Extent start;
    Extent size;
};

/// Where the values of a box go. An integer type takes the nearest value that it has.
struct Target {
    std::variant<float*, double*, std::int32_t*, std::int64_t*> values;
    Extent strides; ///< In values.

    /// For a part of `box`.
    Target within(const Box& box, const Box& part) const;
};

/// The values of one array. Unless it is concurrent, it is read from one thread at a time. It may
/// work on all cores.
class Store {
public:
    struct Facts {
        Extent extent;
        Extent grain; ///< Boxes are cheapest when they start and end at its multiples.
        bool isExactInFloat = false;
    };

    explicit Store(Facts facts) : m_facts(std::move(facts)) {}
    virtual ~Store() = default;

    const Facts& facts() const { return m_facts; }
    /// The box is not empty, and lies within the extent. Throws hdf5::Failure or Cancelled.
    virtual void read(const Box& box, const Target& target) = 0;
    virtual bool isConcurrent() const { return false; }

private:
    Facts m_facts;
};

/// The strides of values that lie `step` apart, the last axis fastest.
Extent packedStrides(const Extent& extent, std::int64_t step = 1);

/// How far `position` lies from `origin`.
std::int64_t distance(const Extent& origin, const Extent& position, const Extent& strides);

} // namespace lloydscope::array
