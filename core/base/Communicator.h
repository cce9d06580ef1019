#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lloydscope {

struct RowRange {
    std::int64_t first = 0;
    std::int64_t end = 0;

    std::int64_t size() const { return end - first; }
    /// One of `parts` ranges of like size, in order.
    RowRange part(int index, int parts) const {
        return {first + size() * index / parts, first + size() * (index + 1) / parts};
    }
};

/// The processes that make one run together, each with a range of the rows. All of them call the
/// same members in the same order, from one thread. This base class is a process on its own.
class Communicator {
public:
    enum class To { First, All };

    virtual ~Communicator() = default;

    virtual int size() const { return 1; }
    /// This process's number, from 0.
    virtual int rank() const { return 0; }

    /// Gives everyone the sum of everyone's values, modulo 2^64.
    virtual void addUp(std::span<std::int64_t> /*values*/) {}

    RowRange ownShare(std::int64_t rows) const { return RowRange{0, rows}.part(rank(), size()); }

    std::int64_t sumOf(std::int64_t value) {
        addUp({&value, 1});
        return value;
    }

    /// The value that the first rank passes.
    std::int64_t firstOf(std::int64_t value) { return sumOf(rank() == 0 ? value : 0); }

    /// Everyone's plain values, in the order of the ranks. With To::First the others get none.
    template <typename Vector>
    Vector join(Vector own, To audience = To::All) {
        if (size() == 1)
            return own;
        std::vector<std::int64_t> bytes(size());
        bytes[rank()] = std::int64_t(std::span(own).size_bytes());
        addUp(bytes);
        Vector all;
        if (audience == To::All || rank() == 0)
            all.resize(std::reduce(bytes.begin(), bytes.end()) / sizeof(own[0]));
        joinBytes(std::as_bytes(std::span(own)), bytes, std::as_writable_bytes(std::span(all)),
                  audience);
        return all;
    }

protected:
    /// `sizes` has each rank's number of bytes.
    virtual void joinBytes(std::span<const std::byte> /*own*/,
                           std::span<const std::int64_t> /*sizes*/, std::span<std::byte> /*all*/,
                           To /*audience*/) {}
};

} // namespace lloydscope
