#include "core/io/cube/Padding.h"

#include "core/io/WrappedSource.h"

#include <algorithm>
#include <limits>

namespace lloydscope::cube {
namespace {

class PaddedSource final : public WrappedSource {
public:
    PaddedSource(std::unique_ptr<RowSource> source, const std::vector<std::int64_t>& lengths)
        : WrappedSource(std::move(source)) {
        SourceInfo& info = describe();
        if (lengths.size() == 1) {
            m_rowAxes.push_back({info.rows, lengths[0]});
            info.rows = lengths[0];
            return;
        }
        info.rows = 1;
        for (int axis = int(lengths.size()) - 1; axis >= 0; --axis) {
            if (axis == info.columnAxis) {
                info.columns = int(lengths[axis]);
            } else {
                m_rowAxes.push_back({info.axes[axis].length, lengths[axis]});
                info.rows *= lengths[axis];
            }
            info.axes[axis].length = lengths[axis];
        }
    }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, values);
    }

private:
    struct Lengths {
        std::int64_t stored;
        std::int64_t shown;
    };

    /// -1 for a row that is not stored.
    std::int64_t storedRow(std::int64_t row) const {
        std::int64_t stored = 0;
        std::int64_t step = 1;
        for (const Lengths& axis : m_rowAxes) {
            if (row % axis.shown >= axis.stored)
                return -1;
            stored += row % axis.shown * step;
            step *= axis.stored;
            row /= axis.shown;
        }
        return stored;
    }

    /// The stored rows among these are neighbours: they are read at once, then spread out from the
    /// last one back.
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values) {
        std::int64_t start = -1;
        std::int64_t stored = 0;
        for (std::int64_t row = first; row < first + count; ++row) {
            if (const std::int64_t found = storedRow(row); found >= 0 && stored++ == 0)
                start = found;
        }
        if (stored > 0)
            inner().read(start, stored, values);
        const std::int64_t narrow = inner().info().columns;
        const std::int64_t wide = info().columns;
        for (std::int64_t row = count - 1; row >= 0; --row) {
            T* target = values + row * wide;
            const std::int64_t kept = storedRow(first + row) >= 0 ? narrow : 0;
            const T* origin = kept > 0 ? values + --stored * narrow : target;
            if (origin != target)
                std::copy_backward(origin, origin + kept, target + kept);
            std::fill(target + kept, target + wide, std::numeric_limits<T>::quiet_NaN());
        }
    }

    std::vector<Lengths> m_rowAxes; ///< The fastest first.
};

} // namespace

std::unique_ptr<RowSource> padded(std::unique_ptr<RowSource> source,
                                  const std::vector<std::int64_t>& lengths) {
    return std::make_unique<PaddedSource>(std::move(source), lengths);
}

} // namespace lloydscope::cube
