#include "core/cuda/runtime/DeviceRows.h"

#include "core/base/Text.h"
#include "core/cuda/CudaEngine.h"
#include "core/cuda/runtime/RowPasses.h"
#include "core/cuda/search/NearestSearch.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace lloydscope::cuda {
namespace {

/// Decides on the residence, and limits the GPU to what is free if that matters.
bool choosesStreaming(Gpu& gpu, const Matrix& matrix, const CudaTuning& tuning) {
    if (matrix.location == Location::Device || tuning.residence == Residence::Resident)
        return false;
    // See NearestSearch::rowCosts. A centroid's value has its limbs, three copies and two halves.
    const double copy =
        matrix.columns < screenLeastColumns ? 0 : 0.6 * sizeof(float) * matrix.columns;
    const double needed = double(matrix.rows) * (double(matrix.rowBytes()) + copy + 32) +
                          40.0 * tuning.k * matrix.columns;
    // Asking takes longer than a small run.
    if (needed > 64 << 20 || tuning.residence == Residence::Streamed)
        gpu.limitToWhatIsFree();
    return tuning.residence == Residence::Streamed || needed > double(gpu.limitBytes());
}

} // namespace

DeviceRows::DeviceRows(Gpu& gpu, StagedCopy& copy, const Matrix& matrix, const CudaTuning& tuning,
                       Monitor& monitor)
    : m_gpu(gpu), m_given(matrix), m_matrix(matrix) {
    constexpr std::int64_t mostRows = std::numeric_limits<std::int32_t>::max();
    if (matrix.rows > mostRows) {
        throw GpuFull("One GPU takes at most " + formatCount(mostRows, "row") + ", and there are " +
                      formatCount(matrix.rows) + ".");
    }
    if (choosesStreaming(gpu, matrix, tuning)) {
        monitor.report(Phase::Uploading, 0);
        m_pool = std::make_unique<SlabPool>(gpu, matrix, tuning);
        m_matrix.values = m_pool->mapped();
    } else if (matrix.location == Location::Host) {
        m_matrix.values = m_values.resize(matrix.bytes().size());
        copy.upload(m_values.data(), matrix.bytes(), monitor);
    }
    m_matrix.location = Location::Device;
    if (matrix.weights != nullptr)
        m_matrix.weights = m_weights.assign(matrix.allWeights());
}

void DeviceRows::forEachSlab(const SlabWork& work) {
    if (m_pool)
        m_pool->forEach(m_matrix, work);
    else
        work(m_matrix, {0, std::uint32_t(m_matrix.rows)});
}

void DeviceRows::forEachSlice(std::int64_t values, Monitor& monitor, const SlabWork& launch) {
    const std::int64_t slice = std::max<std::int64_t>(1, values / m_matrix.columns);
    bool isFirst = true;
    forEachSlab([&](const Matrix& staged, RowSet slab) {
        for (std::int64_t done = 0; done < slab.capacity; done += slice) {
            if (!std::exchange(isFirst, false))
                m_gpu.finish(monitor);
            launch(staged, {std::uint32_t(slab.first + done),
                            std::uint32_t(std::min(slice, slab.capacity - done))});
        }
    });
}

void DeviceRows::measure(const float* points, const std::int32_t* labels, bool isWeighted,
                         double* distances, Monitor& monitor) {
    forEachSlice(m_matrix.size(), monitor, [&](const Matrix& staged, RowSet range) {
        Matrix rows = staged.slice(range.first, range.capacity);
        rows.weights = isWeighted ? rows.weights : nullptr;
        measureDistances(m_gpu, rows, points, labels != nullptr ? labels + range.first : nullptr,
                         distances + range.first);
    });
}

Survey DeviceRows::survey(Monitor& monitor) {
    m_half = {};
    Survey survey(m_matrix.columns);
    // The plain squares, the weighted squares, and the two limits of each column.
    constexpr std::size_t sumBytes = 2 * sizeof(WideSum);
    const std::size_t columnBytes = m_matrix.columns * sizeof(std::uint32_t);
    std::byte* memory = m_findings.fill(sumBytes + 2 * columnBytes, 0);
    const SurveyFindings findings{
        reinterpret_cast<WideSum*>(memory), reinterpret_cast<std::uint32_t*>(memory + sumBytes),
        reinterpret_cast<std::uint32_t*>(memory + sumBytes + columnBytes)};
    const bool isWeighted = m_matrix.weights != nullptr;
    forEachSlice(surveyLimit, monitor, [&](const Matrix& staged, RowSet range) {
        const Matrix rows = staged.slice(range.first, range.capacity);
        surveyRows(m_gpu, rows, findings);
        if (isWeighted)
            addWeightedSquares(m_gpu, rows, findings.squares + 1);
    });
    survey.addWeights(hostWeights());

    const std::vector<std::byte> found = m_findings.read();
    survey.rows = m_matrix.rows;
    std::memcpy(survey.squares.limbs, &found[isWeighted ? sizeof(WideSum) : 0], sizeof(WideSum));
    std::memcpy(survey.largest.data(), &found[sumBytes], columnBytes);
    std::memcpy(survey.smallest.data(), &found[sumBytes + columnBytes], columnBytes);
    survey.squares.carry();
    for (std::uint32_t& negated : survey.smallest)
        negated = negated != 0 ? -negated : ~0U;
    return survey;
}

HostMatrix DeviceRows::copyRows(std::span<const std::int64_t> rows) {
    if (rows.empty() || m_pool)
        return m_given.copyRows(rows);
    gatherRows(m_gpu, m_matrix, m_indices.assign(rows), std::ssize(rows),
               m_copies.resize(rows.size() * m_matrix.columns));
    return readPoints(m_copies, m_matrix.columns);
}

std::uint16_t* DeviceRows::borrowHalfValues(std::int64_t count) {
    m_half = {};
    return m_halfValues.resize(count);
}

void DeviceRows::returnHalfValues() noexcept {
    if (m_half.values == nullptr && m_matrix.columns <= fewColumns)
        m_halfValues.release();
}

HalfRows DeviceRows::reserveHalfRows(std::int64_t rows) {
    m_half = {};
    const int stride = int(roundUp(m_matrix.columns, 8));
    if (std::ssize(m_halfValues) > rows * stride) {
        m_halfValues.release();
        m_norms.release();
    }
    ScreenFrame frame = fitScreenFrame(copyRows(screenSampleRows(m_matrix.rows)));
    frame.centre.resize(roundUp(m_matrix.columns, 64));
    return {{m_centre.assign(frame.centre), frame.scale},
            stride,
            m_halfValues.resize(rows * stride),
            m_norms.resize(rows)};
}

const HalfRows& DeviceRows::halfRows(Monitor& monitor) {
    if (m_half.values != nullptr)
        return m_half;
    const HalfRows half = reserveHalfRows(m_matrix.rows);
    forEachSlice(surveyLimit, monitor, [&](const Matrix& staged, RowSet range) {
        convertRows(m_gpu, staged, half, range);
    });
    return m_half = half;
}

} // namespace lloydscope::cuda
