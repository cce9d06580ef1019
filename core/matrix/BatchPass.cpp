#include "core/matrix/BatchPass.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/matrix/Dataset.h"
#include "core/matrix/HeldRows.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace lloydscope {
namespace {

/// A batch stays in the second-level cache even when a step makes it dense.
constexpr std::int64_t batchValues = 1 << 16;

/// Consecutive rows as their source gives them.
class SourceBlock {
public:
    explicit SourceBlock(RowSource& source)
        : m_source(source),
          m_width(source.info().columns),
          m_isDense(!source.storedValues()),
          m_isFloat(source.isExactInFloat()) {}

    double bytesPerRow() const {
        return double(valuesPerRow(m_source)) * (!m_isDense ? 12 : m_isFloat ? 4 : 8);
    }

    void read(RowRange rows) {
        m_first = rows.first;
        if (!m_isDense) {
            m_source.readSparse(rows.first, rows.size(), m_sparse);
        } else if (m_isFloat) {
            m_floats.resize(rows.size() * m_width);
            m_source.read(rows.first, rows.size(), m_floats.data());
        } else {
            m_doubles.resize(rows.size() * m_width);
            m_source.read(rows.first, rows.size(), m_doubles.data());
        }
    }

    /// Empties a batch, for append().
    void begin(RowBatch& batch) const {
        batch.width = m_width;
        batch.isDense = m_isDense;
        batch.areCounts = false;
        batch.offsets.assign(1, 0);
        batch.columns.clear();
        batch.values.clear();
    }

    /// Adds the values of some rows that it has read.
    void append(std::span<const std::int64_t> rows, RowBatch& batch) const {
        if (!m_isDense)
            appendSparse(rows, batch);
        else if (m_isFloat)
            appendDense(rows, m_floats.data(), batch);
        else
            appendDense(rows, m_doubles.data(), batch);
    }

private:
    template <typename T>
    void appendDense(std::span<const std::int64_t> rows, const T* values, RowBatch& batch) const {
        const std::size_t before = batch.values.size();
        batch.values.resize(before + rows.size() * m_width);
        for (double* target = batch.values.data() + before; const std::int64_t row : rows)
            target = std::copy_n(values + (row - m_first) * m_width, m_width, target);
    }

    void appendSparse(std::span<const std::int64_t> rows, RowBatch& batch) const {
        for (const std::int64_t row : rows) {
            const std::int64_t from = m_sparse.offsets[row - m_first];
            const std::int64_t count = m_sparse.offsets[row - m_first + 1] - from;
            const std::int64_t place = batch.offsets.back();
            batch.columns.resize(place + count);
            batch.values.resize(place + count);
            std::copy_n(m_sparse.columns.data() + from, count, batch.columns.data() + place);
            std::copy_n(m_sparse.values.data() + from, count, batch.values.data() + place);
            batch.offsets.push_back(place + count);
        }
    }

    RowSource& m_source;
    int m_width;
    bool m_isDense;
    bool m_isFloat;
    std::int64_t m_first = 0;
    SparseRows m_sparse;
    Buffer<float> m_floats;
    Buffer<double> m_doubles;
};

/// The source rows that a pass takes. Their places count from 0.
class PassRows {
public:
    explicit PassRows(const BatchPass& pass)
        : m_first(pass.rows.first),
          m_skipped(std::ranges::lower_bound(pass.skipped, m_first), pass.skipped.end()),
          m_chosen(pass.chosen) {}

    /// How many of them come before this source row.
    std::int64_t placeOf(std::int64_t sourceRow) const {
        return m_chosen.empty() ? matrixRowOf(sourceRow, m_skipped) - m_first
                                : std::ranges::lower_bound(m_chosen, sourceRow) - m_chosen.begin();
    }

    void list(RowRange places, RowBatch& batch) const {
        batch.first = places.first;
        if (!m_chosen.empty()) {
            batch.sourceRows.assign(m_chosen.begin() + places.first, m_chosen.begin() + places.end);
            return;
        }
        batch.sourceRows.resize(places.size());
        std::int64_t row = sourceRowOf(m_first + places.first, m_skipped);
        LeftOutCursor cursor(m_skipped, row);
        for (std::int64_t& taken : batch.sourceRows) {
            while (cursor.skips(row))
                ++row;
            taken = row++;
        }
    }

private:
    std::int64_t m_first;
    std::span<const std::int64_t> m_skipped;
    std::span<const std::int64_t> m_chosen;
};

/// Where the source allows it, each thread reads its own rows, and works on them while they are in
/// its cache. Otherwise the calling thread reads a block for all.
class PassReader {
public:
    PassReader(RowSource& source, const BatchPass& pass, Monitor& monitor)
        : m_source(source),
          m_pass(pass),
          m_monitor(monitor),
          m_rows(pass),
          m_count(m_rows.placeOf(pass.rows.end)),
          m_picker(pass.columns, source.info().columns),
          m_batchRows(std::max<std::int64_t>(1, batchValues * (source.storedValues() ? 4 : 1) /
                                                    (source.info().columns + 1LL))),
          m_sharesBlocks(!source.held &&
                         !(readsConcurrently(source) && source.blockRows() <= m_batchRows)),
          m_shared(source),
          m_slots(pass.lanes.count > 1 ? pass.lanes.count : 3 * threadCount(), {{}, m_shared}) {}

    void run() {
        m_monitor.report(m_pass.phase, 0);
        const std::int64_t step = blockRows();
        for (std::int64_t first = m_pass.rows.first; first < m_pass.rows.end; first += step) {
            const RowRange block{first, std::min(m_pass.rows.end, first + step)};
            const RowRange places{m_rows.placeOf(block.first), m_rows.placeOf(block.end)};
            if (places.size() == 0)
                continue;
            if (m_sharesBlocks)
                m_shared.read(block);
            if (m_pass.lanes.count > 1)
                takeInLanes(places);
            else
                takeInOrder(places);
        }
    }

private:
    struct Slot {
        RowBatch batch;
        SourceBlock own;
    };

    std::int64_t blockRows() const {
        // Lanes keep within so much of each other, so that a disk need not jump far.
        if (!m_sharesBlocks)
            return 1 + (1 << 27) / valuesPerRow(m_source);
        const auto rows = double(m_pass.rows.size());
        const double rowBytes = m_shared.bytesPerRow();
        // Asking what is free takes longer than a short read.
        const double room = rows * rowBytes < 1e6 ? 1e6 : availableMemory() / 4;
        const std::int64_t count =
            rowsPerRead(m_source, std::int64_t(std::min(rows, room / rowBytes)));
        requireMemory(double(count) * rowBytes, "Reading " + m_source.info().title());
        return count;
    }

    void takeInOrder(RowRange places) {
        const auto slotOf = [&](std::int64_t item) -> Slot& {
            return m_slots[item % m_slots.size()];
        };
        parallelInOrder((places.size() + m_batchRows - 1) / m_batchRows, int(m_slots.size()),
                        [&](std::int64_t item) {
                            work(places.first + item * m_batchRows, places.end, slotOf(item));
                        },
                        [&](std::int64_t item) { collect(slotOf(item).batch); });
    }

    void takeInLanes(RowRange places) {
        std::mutex guard;
        std::exception_ptr failure;
        std::atomic<std::int64_t> failedAt = places.end;
        parallelFor(m_pass.lanes.count, [&](std::int64_t lane) {
            Slot& slot = m_slots[lane];
            slot.batch.lane = int(lane);
            std::int64_t place = 0;
            try {
                m_pass.lanes.forEachRun(int(lane), places, [&](RowRange run) {
                    for (place = run.first; place < run.end && place < failedAt;
                         place += m_batchRows) {
                        work(place, run.end, slot);
                        collect(slot.batch);
                    }
                });
            } catch (const Error&) {
                const std::scoped_lock lock(guard);
                if (place < failedAt) {
                    failedAt = place;
                    failure = std::current_exception();
                }
            }
        });
        if (failure)
            std::rethrow_exception(failure);
    }

    void work(std::int64_t place, std::int64_t end, Slot& slot) {
        m_monitor.throwIfCancelled();
        RowBatch& batch = slot.batch;
        m_rows.list({place, std::min(end, place + m_batchRows)}, batch);
        if (m_source.held) {
            m_source.held->fill(batch);
        } else if (m_sharesBlocks) {
            m_shared.begin(batch);
            m_shared.append(batch.sourceRows, batch);
        } else {
            readOwn(slot);
        }
        if (!m_pass.columns.empty())
            m_picker.apply(batch);
        if (m_pass.work)
            m_pass.work(batch);
    }

    /// Rows that lie far apart take several reads.
    void readOwn(Slot& slot) const {
        slot.own.begin(slot.batch);
        for (std::span<const std::int64_t> rest(slot.batch.sourceRows); !rest.empty();) {
            const std::span near(rest.begin(),
                                 std::ranges::lower_bound(rest, rest.front() + m_batchRows));
            slot.own.read({near.front(), near.back() + 1});
            slot.own.append(near, slot.batch);
            rest = rest.subspan(near.size());
        }
    }

    void collect(RowBatch& batch) {
        if (m_pass.collect)
            m_pass.collect(batch);
        m_done += batch.rows();
        // Reading the counter under the lock keeps the reported fractions in order.
        if (const std::unique_lock lock(m_reporting, std::try_to_lock); lock)
            m_monitor.report(m_pass.phase, double(m_done) / double(m_count));
    }

    RowSource& m_source;
    const BatchPass& m_pass;
    Monitor& m_monitor;
    PassRows m_rows;
    std::int64_t m_count;
    ColumnPicker m_picker;
    std::int64_t m_batchRows;
    bool m_sharesBlocks;
    SourceBlock m_shared;
    std::vector<Slot> m_slots;
    std::atomic<std::int64_t> m_done = 0;
    std::mutex m_reporting;
};

} // namespace

Lanes Lanes::of(std::int64_t rows, std::int64_t columns, double bytes) {
    // The bits follow from the count, so it cannot follow a memory limit, and must suit any.
    constexpr double bytesOfAll = 16 << 20;
    const int count = rows > manyRows ? int(std::clamp(bytesOfAll / bytes, 1.0, 32.0)) : 1;
    return {count, std::max<std::int64_t>(1, 4 * batchValues / (columns + 1))};
}

void Lanes::forEachRun(int lane, RowRange rows, const std::function<void(RowRange)>& use) const {
    const std::int64_t round = count * runRows;
    for (std::int64_t start = rows.first / round * round + lane * runRows; start < rows.end;
         start += round) {
        if (start + runRows > rows.first)
            use({std::max(start, rows.first), std::min(start + runRows, rows.end)});
    }
}

void readBatches(RowSource& source, const BatchPass& pass, Monitor& monitor) {
    PassReader(source, pass, monitor).run();
}

} // namespace lloydscope
