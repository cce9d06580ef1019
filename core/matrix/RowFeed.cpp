#include "core/matrix/RowFeed.h"

#include <algorithm>
#include <array>
#include <future>

namespace lloydscope {

HostMatrix RowFeed::load(RowRange range, Monitor& monitor) {
    HostMatrix matrix(range.size(), columns(), type());
    for (std::int64_t done = 0; done < range.size(); done += blockRows()) {
        monitor.report(Phase::Reading, double(done) / double(range.size()));
        Monitor quiet(&monitor);
        read({range.first + done, std::min(range.end, range.first + done + blockRows())}, matrix,
             done, quiet);
    }
    if (const std::span all = weights(); !all.empty())
        matrix.setWeights({all.begin() + range.first, all.begin() + range.end});
    return matrix;
}

HostMatrix RowFeed::copyRows(std::span<const std::int64_t> rows, Monitor& monitor) {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t place) { return rows[place]; });

    HostMatrix values(std::ssize(rows), columns(), pointType(type()));
    HostMatrix stretch(0, columns(), values.type());
    Monitor quiet(&monitor);
    for (auto next = order.begin(); next != order.end();) {
        monitor.throwIfCancelled();
        RowRange range{rows[*next], rows[*next] + 1};
        auto last = next + 1;
        for (; last != order.end() && rows[*last] - range.end < leastRows() &&
               rows[*last] - range.first < blockRows();
             ++last)
            range.end = rows[*last] + 1;
        stretch.resize(range.size());
        read(range, stretch, 0, quiet);
        for (; next != last; ++next)
            values.setRows(std::int64_t(*next), stretch.slice(rows[*next] - range.first, 1));
    }
    return values;
}

void RowFeed::forEachBlock(RowRange range, std::int64_t blockRows, Monitor& monitor,
                           const BlockWork& work) {
    blockRows = std::min(blockRows, range.size());
    std::array buffers{HostMatrix(blockRows, columns(), pointType(type())),
                       HostMatrix(blockRows, columns(), pointType(type()))};
    Monitor quiet(&monitor);
    const auto fetch = [&](std::int64_t first) {
        HostMatrix& buffer = buffers[(first - range.first) / blockRows % 2];
        const RowRange block{first, std::min(range.end, first + blockRows)};
        read(block, buffer, 0, quiet);
        Matrix rows = buffer.view().slice(0, block.size());
        rows.weights = weights().empty() ? nullptr : &weights()[first];
        return rows;
    };
    std::future<Matrix> coming;
    for (std::int64_t first = range.first; first < range.end; first += blockRows) {
        monitor.throwIfCancelled();
        const Matrix rows = coming.valid() ? coming.get() : fetch(first);
        if (first + blockRows < range.end)
            coming = std::async(std::launch::async, fetch, first + blockRows);
        work(first, rows);
    }
}

} // namespace lloydscope
