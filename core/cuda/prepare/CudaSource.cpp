#include "core/cuda/CudaEngine.h"
#include "core/cuda/prepare/CudaBatch.h"
#include "core/cuda/prepare/CudaRanks.h"
#include "core/cuda/prepare/CudaSample.h"
#include "core/cuda/runtime/StagedCopy.h"
#include "core/matrix/HeldRows.h"

#include <algorithm>
#include <deque>

namespace lloydscope {
namespace {

using namespace cuda;
using namespace prepare;

/// A source's blocks of rows in GPU memory. It keeps them for as long as nothing else needs the
/// room.
class SourceBlocks {
public:
    SourceBlocks(Gpu& gpu, StagedCopy& copy, RowSource& source)
        : m_gpu(gpu),
          m_copy(copy),
          m_source(source),
          m_blockRows(source.held ? source.held->blockRows()
                                  : rowsPerRead(source, 1 + (1 << 25) / source.info().columns)) {
        std::int64_t mostBytes = 0;
        for (std::int64_t block = 0; block * m_blockRows < source.info().rows; ++block) {
            m_kept.emplace_back(gpu);
            mostBytes = std::max(mostBytes, bytesOf(block));
        }
        m_passing.resize(mostBytes);
        gpu.reclaim = [this] {
            const auto last =
                std::ranges::find_if(m_kept.rbegin(), m_kept.rend(), &DeviceArray<std::byte>::size);
            m_keepsMore = false;
            if (last != m_kept.rend())
                last->release();
            return last != m_kept.rend();
        };
    }

    /// An upload may still read a staging buffer.
    ~SourceBlocks() { cudaStreamSynchronize(m_gpu.stream()); }

    std::int64_t blockRows() const { return m_blockRows; }

    std::int64_t mostValues() const {
        if (!m_source.held)
            return m_blockRows * m_source.info().columns;
        std::int64_t most = 1;
        for (const HeldRows::Block& block : m_source.held->blocks())
            most = std::max(most, block.offsets.back());
        return most;
    }

    /// Valid until the next call, or the next allocation on the GPU.
    StoredBlock fetch(std::int64_t block, const Monitor& monitor) {
        DeviceArray<std::byte>& kept = m_kept[block];
        const bool isThere = kept.size() > 0;
        if (!isThere && m_keepsMore && m_gpu.hasRoomFor(bytesOf(block)))
            kept.resize(bytesOf(block));
        std::byte* next = kept.size() > 0 ? kept.data() : m_passing.data();
        Monitor quiet(&monitor);
        const auto place = [&](std::span<const std::byte> bytes) {
            if (!isThere && !bytes.empty())
                m_copy.upload(next, bytes, quiet);
            return std::exchange(next, next + roundUp(std::ssize(bytes), alignment));
        };

        if (!m_source.held) {
            if (!isThere)
                readDense(block, next);
            return {.values = next, .valueBytes = denseBytes()};
        }
        const HeldRows::Block& held = m_source.held->blocks()[block];
        StoredBlock stored{
            reinterpret_cast<std::int64_t*>(place(std::as_bytes(std::span(held.offsets))))};
        const auto placeAs = [&](const void*& array, int& bytesEach) {
            return [&](const auto& values) {
                array = place(std::as_bytes(std::span(values)));
                bytesEach = sizeof(values[0]);
            };
        };
        std::visit(placeAs(stored.columns, stored.columnBytes), held.columns);
        std::visit(placeAs(stored.values, stored.valueBytes), held.values);
        return stored;
    }

private:
    static constexpr std::int64_t alignment = 256;

    int denseBytes() const { return m_source.isExactInFloat() ? sizeof(float) : sizeof(double); }

    std::int64_t rowsOf(std::int64_t block) const {
        return std::min(m_blockRows, m_source.info().rows - block * m_blockRows);
    }

    std::int64_t bytesOf(std::int64_t block) const {
        if (!m_source.held)
            return rowsOf(block) * m_source.info().columns * denseBytes();
        const auto padded = [](const auto& values) {
            return roundUp(std::int64_t(std::span(values).size_bytes()), alignment);
        };
        const HeldRows::Block& held = m_source.held->blocks()[block];
        return padded(held.offsets) + std::visit(padded, held.columns) +
               std::visit(padded, held.values);
    }

    /// Two buffers take turns, so a block is read while the one before it is uploaded and used.
    void readDense(std::int64_t block, std::byte* target) {
        std::swap(m_staging, m_otherStaging);
        if (!m_staging.bytes)
            m_staging = {makePinnedBytes(bytesOf(0)), makeEvent()};
        check(cudaEventSynchronize(m_staging.uploaded.get()));
        std::byte* const bytes = m_staging.bytes.get();
        if (m_source.isExactInFloat())
            m_source.read(block * m_blockRows, rowsOf(block), reinterpret_cast<float*>(bytes));
        else
            m_source.read(block * m_blockRows, rowsOf(block), reinterpret_cast<double*>(bytes));
        check(
            cudaMemcpyAsync(target, bytes, bytesOf(block), cudaMemcpyHostToDevice, m_gpu.stream()));
        check(cudaEventRecord(m_staging.uploaded.get(), m_gpu.stream()));
    }

    struct Staging {
        PinnedBytes bytes;
        Event uploaded;
    };

    Gpu& m_gpu;
    StagedCopy& m_copy;
    RowSource& m_source;
    std::int64_t m_blockRows;
    std::deque<DeviceArray<std::byte>> m_kept;
    bool m_keepsMore = true;
    /// For a block that is not kept.
    DeviceArray<std::byte> m_passing{m_gpu};
    Staging m_staging;
    Staging m_otherStaging;
};

class CudaSource final : public DeviceSource {
public:
    CudaSource(RowSource& source, const CudaTuning& tuning)
        : m_gpu(tuning.device, tuning.memoryLimit),
          m_width(source.info().columns),
          m_blocks(m_gpu, m_copy, source),
          m_batch(m_gpu, m_blocks.blockRows(), m_blocks.mostValues()) {
        m_gpu.limitToWhatIsFree();
    }

    bool addUpRows(const DevicePass& pass, std::span<double> totals, Monitor& monitor) override {
        m_gpu.select();
        DeviceArray<double> found(m_gpu);
        found.resize(totals.size());
        forEachBatch(pass, monitor, [&](std::int64_t first, std::int64_t) {
            m_batch.addUpRows(found.data() + first);
        });
        found.read(0, totals);
        return !m_batch.takeFault();
    }

    std::vector<ColumnSums> measure(const DevicePass& pass, Lanes lanes,
                                    Monitor& monitor) override {
        m_gpu.select();
        std::vector<ColumnSums> empty(lanes.count * pass.background.size());
        for (std::size_t place = 0; place < empty.size(); ++place)
            empty[place].background = pass.background[place % pass.background.size()];
        DeviceArray<ColumnSums> sums(m_gpu);
        sums.assign(empty);
        forEachBatch(pass, monitor, [&](std::int64_t first, std::int64_t) {
            m_batch.measure(first, lanes, sums.data());
        });
        requireNoFault();
        return sums.read();
    }

    std::vector<ColumnSums> measureGroups(const DevicePass& pass,
                                          std::span<const std::int32_t> groups, int count,
                                          Monitor& monitor) override {
        m_gpu.select();
        DeviceArray<ColumnSums> sums(m_gpu);
        sums.fill(std::size_t(count) * m_width, 0);
        forEachBatch(pass, monitor, [&](std::int64_t first, std::int64_t) {
            m_batch.measureGroups(groups.subspan(first, m_batch.rows()), sums.data());
        });
        requireNoFault();
        return sums.read();
    }

    std::vector<RankSums> rank(const DevicePass& pass, const RankPlan& plan,
                               Monitor& monitor) override {
        m_gpu.select();
        CudaRanks ranks(m_gpu, plan);
        for (int first = 0; first < m_width;) {
            const KeyList list = ranks.beginBand(first);
            Monitor part(monitor, double(first) / m_width, double(list.end - first) / m_width);
            forEachBatch(pass, part, [&](std::int64_t row, std::int64_t) {
                m_batch.listKeys(ranks.groups() + row, list);
            });
            requireNoFault();
            ranks.endBand(list);
            first = list.end;
        }
        return ranks.sums();
    }

    std::unique_ptr<DeviceSample> gather(const DevicePass& pass, std::int64_t count,
                                         std::span<const double> origin,
                                         Monitor& monitor) override {
        m_gpu.select();
        // The blocks need not make way for what cannot fit.
        if (double(count) * double(origin.size_bytes()) > double(m_gpu.limitBytes()))
            throw GpuFull("The rows of the PCA take over half of the GPU's memory.");
        auto sample = std::make_unique<CudaSample>(m_gpu, count, int(origin.size()));
        setOrigin(origin, pass.background);
        forEachBatch(pass, monitor, [&](std::int64_t first, std::int64_t) {
            m_batch.gather(m_origin.data(), m_moved.data(), sample->row(first));
        });
        requireNoFault();
        return sample;
    }

    void project(const DevicePass& pass, const Components& components, double* scores,
                 Monitor& monitor) override {
        m_gpu.select();
        const std::int64_t width = std::ssize(components.origin);
        const std::int64_t count = std::ssize(components.offsets);
        const std::int64_t stride = roundUp(count, CudaBatch::weightPadding);
        std::vector<double> weights(width * stride);
        for (std::int64_t place = 0; place < width * count; ++place)
            weights[place % width * stride + place / width] = components.weights[place];
        m_weights.assign(weights);
        m_offsets.assign(components.offsets);
        setOrigin(components.origin, pass.background);
        m_scores.resize(m_blocks.blockRows() * count);

        forEachBatch(pass, monitor, [&](std::int64_t, std::int64_t top) {
            m_batch.project(m_origin.data(), m_moved.data(), m_weights.data(), m_offsets.data(),
                            int(count), m_scores.data());
            requireNoFault();
            const std::int64_t first = std::max(top, pass.rows.first);
            const std::int64_t end = std::min(top + m_blocks.blockRows(), pass.rows.end);
            m_copy.download({{Download::of<double>(
                m_scores.data() + (first - top) * count,
                std::span(scores + (first - pass.rows.first) * count, (end - first) * count))}});
        });
    }

private:
    /// Takes the pass's rows of each block through the steps. `use` is told how many rows of the
    /// pass come before them, and the block's first source row.
    void forEachBatch(const DevicePass& pass, Monitor& monitor,
                      const std::function<void(std::int64_t first, std::int64_t top)>& use) {
        const std::int64_t step = m_blocks.blockRows();
        const std::span listed = pass.chosen.empty() ? pass.skipped : pass.chosen;
        auto next = std::ranges::lower_bound(listed, pass.rows.first);
        std::vector<std::int32_t> rows;
        std::int64_t taken = 0;
        for (std::int64_t top = pass.rows.first / step * step; top < pass.rows.end; top += step) {
            const std::int64_t first = std::max(top, pass.rows.first);
            rows.clear();
            for (std::int64_t row = first; row < std::min(top + step, pass.rows.end); ++row) {
                const bool isListed = next != listed.end() && *next == row;
                next += isListed ? 1 : 0;
                if (isListed != pass.chosen.empty())
                    rows.push_back(std::int32_t(row - top));
            }
            if (rows.empty())
                continue;
            m_batch.load(m_blocks.fetch(top / step, monitor), m_width, rows);
            for (const DeviceStep& each : pass.steps)
                each(m_batch);
            use(taken, top);
            taken += std::ssize(rows);
            m_gpu.pace(monitor, Phase::Preparing,
                       double(first - pass.rows.first) / double(pass.rows.size()));
        }
    }

    void setOrigin(std::span<const double> origin, std::span<const double> background) {
        std::vector<double> moved(origin.size());
        std::ranges::transform(background, origin, moved.begin(), std::minus());
        m_origin.assign(origin);
        m_moved.assign(moved);
    }

    void requireNoFault() {
        if (m_batch.takeFault())
            throw LeftToHost();
    }

    Gpu m_gpu;
    Workers m_workers{0};
    StagedCopy m_copy{m_gpu, m_workers};
    int m_width;
    SourceBlocks m_blocks;
    CudaBatch m_batch;
    DeviceArray<double> m_origin{m_gpu};
    DeviceArray<double> m_moved{m_gpu};
    DeviceArray<double> m_weights{m_gpu};
    DeviceArray<double> m_offsets{m_gpu};
    DeviceArray<double> m_scores{m_gpu};
};

} // namespace

std::unique_ptr<DeviceSource> makeCudaSource(RowSource& source, const CudaTuning& tuning) {
    return std::make_unique<CudaSource>(source, tuning);
}

} // namespace lloydscope
