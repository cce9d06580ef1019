#include "core/cuda/DeviceSeeding.h"

#include "core/cuda/RowPasses.h"

#include <algorithm>
#include <numeric>

namespace lloydscope::cuda {

void DeviceSeeding::begin(std::span<const float> firstSeed, Monitor& monitor) {
    const Matrix& matrix = m_rows.matrix();
    m_trials = 0;
    std::byte* scratch = m_rows.scratch(matrix.rows * (sizeof(double) + sizeof(std::uint32_t)));
    m_state = {matrix, reinterpret_cast<double*>(scratch),
               reinterpret_cast<std::uint32_t*>(scratch + matrix.rows * sizeof(double)),
               m_chunkWeights.resize(divideUp(matrix.rows, chunkRows))};
    check(cudaMemsetAsync(m_state.improvements, 0, matrix.rows * sizeof(std::uint32_t),
                          m_gpu.stream()));
    m_rows.measure(m_candidates.assign(firstSeed), nullptr, false, m_state.distances, monitor);
    m_gpu.finish(monitor);
}

double DeviceSeeding::largestDistance() {
    findChunkMaxima(m_gpu, m_state.distances, m_state.matrix.weights, m_state.matrix.rows,
                    m_chunkMaxima.resize(m_chunkWeights.size()));
    return std::ranges::max(m_chunkMaxima.read());
}

std::uint64_t DeviceSeeding::weighRows(double scale) {
    m_state.scale = scale;
    weighChunks(m_gpu, m_state);
    const std::vector<std::uint64_t> weights = m_chunkWeights.read();
    return std::reduce(weights.begin(), weights.end());
}

std::vector<float> DeviceSeeding::drawRows(std::span<const std::uint64_t> offsets) {
    queueDraw(offsets);
    return m_candidates.read();
}

std::vector<std::uint64_t> DeviceSeeding::tryCandidates(std::span<const float> candidates,
                                                        Monitor& monitor) {
    m_candidates.assign(candidates);
    queueTrial(monitor);
    return readGains();
}

Trial DeviceSeeding::drawAndTry(std::span<const std::uint64_t> offsets, Monitor& monitor) {
    queueDraw(offsets);
    queueTrial(monitor);
    return {m_candidates.read(), readGains()};
}

void DeviceSeeding::queueDraw(std::span<const std::uint64_t> offsets) {
    DrawOffsets drawn{};
    std::ranges::copy(offsets, drawn.begin());
    cuda::drawRows(m_gpu, m_state, drawn, int(offsets.size()),
                   m_candidates.resize(offsets.size() * m_state.matrix.columns));
}

std::vector<std::uint64_t> DeviceSeeding::readGains() const {
    std::vector<std::uint64_t> gains(m_state.candidateCount);
    m_gains.read(0, gains);
    return gains;
}

void DeviceSeeding::queueTrial(Monitor& monitor) {
    const int columns = m_state.matrix.columns;
    const int count = int(m_candidates.size() / columns);
    m_state.candidates = m_candidates.data();
    m_state.candidateCount = count;
    m_state.backwards = !m_state.backwards;
    // The word after the gains holds the screen's CentroidNorms, which also start at 0.
    m_state.gains = m_gains.fill(count + 1, 0);
    // The first candidates win so many rows that float64 sets the pace, which is slow on most GPUs.
    const bool slow = !m_useScreen || ++m_trials <= 32;
    const std::int64_t slice = slow ? 1 << 27 : m_state.matrix.size();
    if (m_useScreen) {
        const HalfRows& rows = m_rows.halfRows(monitor);
        HalfCentroids half = m_halfCandidates.reserve(HalfCentroids::Layout::Mma, count,
                                                      Engine::maxCandidates, columns);
        half.norms = reinterpret_cast<CentroidNorms*>(m_state.gains + count);
        convertCentroids(m_gpu, m_state.candidates, columns, rows.frame, half, nullptr);
        m_rows.forEachSlice(slice, monitor, [&](const Matrix&, RowSet range) {
            tryOnScreen(m_gpu, m_state, range, rows, half);
        });
    } else {
        m_rows.forEachSlice(slice, monitor, [&](const Matrix& staged, RowSet range) {
            SeedState state = m_state;
            state.matrix = staged;
            tryDirectly(m_gpu, state, range);
        });
    }
}

void DeviceSeeding::acceptCandidate(int index) {
    cuda::acceptCandidate(m_gpu, m_state, index);
}

} // namespace lloydscope::cuda
