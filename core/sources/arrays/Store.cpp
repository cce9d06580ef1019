#include "core/sources/arrays/Store.h"

#include "core/base/Parallel.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace lloydscope::array {
namespace {

using Kind = NumberFormat::Kind;

constexpr std::int64_t lookAhead = 16;

struct Loop {
    std::int64_t count = 1;
    std::int64_t sourceStep = 0;
    std::int64_t targetStep = 0;
};

struct Half {
    std::uint16_t bits;
};

struct BFloat {
    std::uint16_t bits;
};

float widen(BFloat number) {
    return std::bit_cast<float>(std::uint32_t(number.bits) << 16);
}

/// The compiler's own conversion is a call per value unless it may assume F16C.
float widen(Half half) {
    const std::uint32_t magnitude = half.bits & 0x7fffU;
    const std::uint32_t rebiased = (magnitude << 13) + ((magnitude < 0x7c00 ? 112U : 224U) << 23);
    const auto subnormal = std::bit_cast<std::uint32_t>(float(int(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>((magnitude < 0x400 ? subnormal : rebiased) | (half.bits & 0x8000U)
                                                                                 << 16);
}

template <typename To, typename From>
To nearest(From value) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_class_v<From>) {
        return nearest<To>(widen(value));
    } else if constexpr (std::is_floating_point_v<To>) {
        return To(value);
    } else if constexpr (std::is_floating_point_v<From>) {
        if (value >= From(Limits::max()))
            return Limits::max();
        return value > From(Limits::min()) ? To(value) : Limits::min();
    } else {
        if (std::in_range<To>(value))
            return To(value);
        return value > 0 ? Limits::max() : Limits::min();
    }
}

template <typename T>
T load(const std::byte* source, bool isSwapped) {
    T value;
    if (isSwapped)
        std::reverse_copy(source, source + sizeof(T), reinterpret_cast<std::byte*>(&value));
    else
        std::memcpy(&value, source, sizeof(T));
    return value;
}

template <typename From, typename To>
void convertPlane(const std::byte* source, bool isSwapped, Loop outer, Loop inner, To* target) {
    const bool isPacked =
        !isSwapped && inner.sourceStep == sizeof(From) && inner.targetStep == 1 && inner.count >= 8;
    for (std::int64_t line = 0; line < outer.count; ++line) {
        const std::byte* __restrict from = source + line * outer.sourceStep;
        To* __restrict to = target + line * outer.targetStep;
        // A narrow chunk touches one cache line per row, and processors do not look ahead so far.
        if (line + lookAhead < outer.count)
            __builtin_prefetch(to + lookAhead * outer.targetStep, 1);
        if (isPacked) {
            for (std::int64_t index = 0; index < inner.count; ++index)
                to[index] = nearest<To>(load<From>(from + index * sizeof(From), false));
        } else {
            for (std::int64_t index = 0; index < inner.count; ++index) {
                to[index * inner.targetStep] =
                    nearest<To>(load<From>(from + index * inner.sourceStep, isSwapped));
            }
        }
    }
}

template <typename To, typename... From>
auto kernelOfSize(int bytes) {
    constexpr std::array sizes{int(sizeof(From))...};
    constexpr std::array kernels{&convertPlane<From, To>...};
    return kernels.at(std::ranges::find(sizes, bytes) - sizes.begin());
}

template <typename To>
auto kernelFor(NumberFormat format) {
    using namespace std;
    if (format.kind == Kind::Signed)
        return kernelOfSize<To, int8_t, int16_t, int32_t, int64_t>(format.bytes);
    if (format.kind == Kind::Unsigned)
        return kernelOfSize<To, uint8_t, uint16_t, uint32_t, uint64_t>(format.bytes);
    if (format.kind == Kind::BFloat)
        return &convertPlane<BFloat, To>;
    return kernelOfSize<To, Half, float, double, long double>(format.bytes);
}

/// At least two loops. The last is the target's fastest, and the others follow the source's order.
std::vector<Loop> planLoops(const Extent& strides, const Extent& size, const Target& target) {
    std::vector<Loop> loops;
    loops.reserve(size.size() + 2);
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        Loop loop{size[axis], strides[axis], target.strides[axis]};
        if (loop.count == 1)
            continue;
        if (!loops.empty() && loops.back().sourceStep == loop.count * loop.sourceStep &&
            loops.back().targetStep == loop.count * loop.targetStep) {
            loop.count *= loops.back().count;
            loops.pop_back();
        }
        loops.push_back(loop);
    }
    if (const auto fastest = std::ranges::min_element(loops, {}, &Loop::targetStep);
        fastest != loops.end())
        std::rotate(fastest, fastest + 1, loops.end());
    // Values that lie far apart in the target are each a line of their own.
    if (loops.size() == 1 && loops[0].targetStep >= 16)
        loops.emplace_back();
    while (loops.size() < 2)
        loops.insert(loops.begin(), Loop());
    return loops;
}

template <typename To>
void runLoops(NumberFormat format, const std::byte* source, const std::vector<Loop>& loops,
              To* target) {
    const auto kernel = kernelFor<To>(format);
    const std::size_t around = loops.size() - 2;
    const Loop outer = loops[around];
    const Loop inner = loops.back();
    // Transposing in strips keeps the source's lines in the cache from one pass to the next.
    const bool transposes = outer.count > 1 && outer.sourceStep < inner.sourceStep;
    const std::int64_t strip = transposes ? 16 : inner.count;
    std::int64_t planes = 1;
    for (std::size_t level = 0; level < around; ++level)
        planes *= loops[level].count;
    for (std::int64_t plane = 0; plane < planes; ++plane) {
        const std::byte* from = source;
        To* to = target;
        std::int64_t rest = plane;
        for (std::size_t level = around; level-- > 0; rest /= loops[level].count) {
            from += rest % loops[level].count * loops[level].sourceStep;
            to += rest % loops[level].count * loops[level].targetStep;
        }
        for (std::int64_t done = 0; done < inner.count; done += strip) {
            kernel(from + done * inner.sourceStep, format.isSwapped, outer,
                   {std::min(strip, inner.count - done), inner.sourceStep, inner.targetStep},
                   to + done * inner.targetStep);
        }
    }
}

} // namespace

Target Target::within(const Box& box, const Box& part) const {
    Target moved = *this;
    std::visit([&](auto*& first) { first += distance(box.start, part.start, strides); },
               moved.values);
    return moved;
}

Extent packedStrides(const Extent& extent, std::int64_t step) {
    Extent strides(extent.size());
    for (std::size_t axis = extent.size(); axis-- > 0; step *= extent[axis])
        strides[axis] = step;
    return strides;
}

std::int64_t distance(const Extent& origin, const Extent& position, const Extent& strides) {
    std::int64_t sum = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        sum += (position[axis] - origin[axis]) * strides[axis];
    return sum;
}

bool NumberFormat::matches(const Target& target) const {
    return std::visit(
        [&]<typename T>(T*) {
            return *this ==
                   NumberFormat{std::is_integral_v<T> ? Kind::Signed : Kind::Float, int(sizeof(T))};
        },
        target.values);
}

Extent Element::extended(Extent outer) const {
    outer.insert(outer.end(), extent.begin(), extent.end());
    return outer;
}

Store::Facts Element::facts(const Extent& outer, const Extent& grain) const {
    using enum ElementType;
    const ElementType ofBytes = format.kind == Kind::Signed ? Int8 : UInt8;
    const ElementType ofPairs = format.kind == Kind::Float ? Float16 : BFloat16;
    const bool isShortFloat = !format.isInteger() && format.bytes == 2;
    return {extended(outer), extended(grain), format.isExactInFloat(),
            format.bytes == 1 ? ofBytes
            : isShortFloat    ? ofPairs
                              : Float32,
            format.kind == Kind::Signed && format.bytes == 8};
}

Extent Element::strides(const Extent& outer) const {
    Extent all = packedStrides(outer, bytes);
    for (const std::int64_t stride : packedStrides(extent, format.bytes))
        all.push_back(stride);
    return all;
}

void convert(NumberFormat format, const std::byte* numbers, const Extent& strides,
             const Extent& size, const Target& target) {
    const std::vector<Loop> loops = planLoops(strides, size, target);
    std::visit([&](auto* values) { runLoops(format, numbers, loops, values); }, target.values);
}

Tiles::Tiles(Box box, Extent cell, Extent origin)
    : m_box(std::move(box)), m_cell(std::move(cell)), m_first(std::move(origin)) {
    for (std::size_t axis = 0; axis < m_cell.size(); ++axis) {
        const std::int64_t before = (m_box.start[axis] - m_first[axis]) % m_cell[axis];
        m_first[axis] = m_box.start[axis] - before;
        m_counts.push_back((before + m_box.size[axis] - 1) / m_cell[axis] + 1);
        m_count *= m_counts.back();
    }
}

Box Tiles::operator[](std::int64_t index) const {
    Box tile = m_box;
    for (std::size_t axis = m_cell.size(); axis-- > 0; index /= m_counts[axis]) {
        const std::int64_t corner = m_first[axis] + index % m_counts[axis] * m_cell[axis];
        tile.start[axis] = std::max(corner, m_box.start[axis]);
        tile.size[axis] = std::min(corner + m_cell[axis], m_box.start[axis] + m_box.size[axis]) -
                          tile.start[axis];
    }
    return tile;
}

void Tiles::forEach(int workers, const Monitor& monitor,
                    const std::function<void(const Box&, int)>& work) const {
    workers = int(std::min<std::int64_t>(workers, m_count));
    std::atomic<std::int64_t> next = 0;
    std::atomic<bool> hasFailed = false;
    parallelFor(workers, [&](std::int64_t worker) {
        try {
            // Neighbours share cache lines and pages of the target, so a worker takes a stretch of
            // them. The stretches shrink, so that all workers end together. Unlike oneTBB's own
            // ranges they go out in order, so the last chunks are still held for the next read.
            while (next < m_count) {
                const auto stretch = std::max<std::int64_t>(1, (m_count - next) / workers / 2);
                const std::int64_t first = next.fetch_add(stretch);
                const std::int64_t end = std::min(m_count, first + stretch);
                for (std::int64_t index = first; index < end && !hasFailed; ++index) {
                    monitor.throwIfCancelled();
                    work((*this)[index], int(worker));
                }
            }
        } catch (...) {
            hasFailed = true;
            throw;
        }
    });
}

int affordableWorkers(const Extent& extent, double bytes) {
    double budget = 0.1 * sizeof(float);
    for (const std::int64_t length : extent)
        budget *= double(length);
    return int(std::clamp(std::max(budget, 16e6) / bytes, 1.0, double(threadCount())));
}

} // namespace lloydscope::array
