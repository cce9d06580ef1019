#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Matrix.h"

#include <cstddef>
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
        ElementType narrowType = ElementType::Float32; ///< See RowSource::narrowType().
        /// Whether the values are int64, and can be read as such.
        bool hasLongIntegers = false;
    };

    explicit Store(Facts facts) : m_facts(std::move(facts)) {}
    virtual ~Store() = default;

    const Facts& facts() const { return m_facts; }
    /// The box is not empty, and lies within the extent. Throws Failure or Cancelled.
    virtual void read(const Box& box, const Target& target) = 0;
    virtual bool isConcurrent() const { return false; }

private:
    Facts m_facts;
};

/// The strides of values that lie `step` apart, the last axis fastest.
Extent packedStrides(const Extent& extent, std::int64_t step = 1);

/// How far `position` lies from `origin`.
std::int64_t distance(const Extent& origin, const Extent& position, const Extent& strides);

/// A number as processors hold it: an integer of 1, 2, 4 or 8 bytes, an IEEE float of 2, 4 or 8, a
/// long double, or a bfloat16.
struct NumberFormat {
    enum class Kind { Signed, Unsigned, Float, BFloat };

    Kind kind = Kind::Float;
    int bytes = 8;
    bool isSwapped = false; ///< Its byte order is not this processor's.

    bool operator==(const NumberFormat&) const = default;
    bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
    bool isExactInFloat() const { return bytes <= (kind == Kind::Float ? 4 : 2); }
    /// Whether the target takes these bytes as they are.
    bool matches(const Target& target) const;
};

/// The numbers in each element of a stored array: one, or a small array of them, whose axes follow
/// the stored array's. The element may be a record with more in it.
struct Element {
    NumberFormat format;
    std::int64_t bytes = 0;
    std::int64_t offset = 0; ///< Of the first number.
    Extent extent = {};

    /// `outer`, followed by the element's own axes.
    Extent extended(Extent outer) const;
    /// Of a store of `outer` elements, which are cheapest to read in boxes of `grain`.
    Store::Facts facts(const Extent& outer, const Extent& grain) const;
    /// In bytes, along all axes of a packed array of `outer` elements.
    Extent strides(const Extent& outer) const;
};

/// Converts a box of `size` numbers, which lie `strides` bytes apart and need no alignment.
void convert(NumberFormat format, const std::byte* numbers, const Extent& strides,
             const Extent& size, const Target& target);

/// The parts into which a grid of cells cuts a box, the last axis fastest.
class Tiles {
public:
    /// A cell begins at `origin`, which lies at or before the box's start.
    Tiles(Box box, Extent cell, Extent origin);

    std::int64_t count() const { return m_count; }
    Box operator[](std::int64_t index) const;

    /// Calls `work` for each tile, on up to `workers` threads. No two calls that overlap in time
    /// have the same `worker`, which is below `workers`.
    void forEach(int workers, const Monitor& monitor,
                 const std::function<void(const Box& tile, int worker)>& work) const;

private:
    Box m_box;
    Extent m_cell;
    Extent m_first; ///< The start of the cell that holds the box's.
    Extent m_counts;
    std::int64_t m_count = 1;
};

/// How many workers run at a time, if each holds `bytes` and together they may hold about a tenth
/// of what the array takes as float32.
int affordableWorkers(const Extent& extent, double bytes);

} // namespace lloydscope::array
