#include "core/cuda/DeviceRows.h"

#include "core/cuda/CudaEngine.h"
#include "core/cuda/RowPasses.h"
#include "core/data/Text.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace lloydscope::cuda {

DeviceRows::DeviceRows(Gpu& gpu, Courier& courier, const Matrix& matrix, Monitor& monitor)
    : m_gpu(gpu), m_matrix(matrix) {
    constexpr std::int64_t mostRows = std::numeric_limits<std::int32_t>::max();
    if (matrix.rows > mostRows) {
        throw GpuFull("One GPU takes at most " + formatCount(mostRows, "row") + ", and there are " +
                      formatCount(matrix.rows) + ".");
    }
    if (matrix.location == Location::Device)
        return;
    float* values = m_values.resize(matrix.size());
    courier.upload(values, std::as_bytes(std::span(matrix.values, matrix.size())), monitor);
    m_matrix = {values, matrix.rows, matrix.columns, Location::Device};
}

void DeviceRows::forEachSlice(std::int64_t values, Monitor& monitor,
                              const std::function<void(RowSet)>& launch) {
    const std::int64_t slice = std::max<std::int64_t>(1, values / m_matrix.columns);
    for (std::int64_t first = 0; first < m_matrix.rows; first += slice) {
        if (first > 0)
            m_gpu.finish(monitor);
        launch(RowSet{std::uint32_t(first), std::uint32_t(std::min(slice, m_matrix.rows - first))});
    }
}

Survey DeviceRows::survey(Monitor& monitor) {
    m_half = {};
    Survey survey(m_matrix.columns);
    const std::size_t columnBytes = m_matrix.columns * sizeof(std::uint32_t);
    std::byte* memory = m_findings.fill(sizeof(WideSum) + 2 * columnBytes, 0);
    const SurveyFindings findings{
        reinterpret_cast<WideSum*>(memory),
        reinterpret_cast<std::uint32_t*>(memory + sizeof(WideSum)),
        reinterpret_cast<std::uint32_t*>(memory + sizeof(WideSum) + columnBytes)};
    forEachSlice(surveyLimit, monitor, [&](RowSet range) {
        surveyRows(m_gpu, m_matrix.slice(range.first, range.capacity), findings);
    });

    const std::vector<std::byte> found = m_findings.read();
    survey.rows = m_matrix.rows;
    std::memcpy(survey.squares.limbs, found.data(), sizeof(WideSum));
    std::memcpy(survey.largest.data(), &found[sizeof(WideSum)], columnBytes);
    std::memcpy(survey.smallest.data(), &found[sizeof(WideSum) + columnBytes], columnBytes);
    survey.squares.carry();
    for (std::uint32_t& negated : survey.smallest)
        negated = negated != 0 ? -negated : ~0U;
    return survey;
}

std::vector<float> DeviceRows::copyRows(std::span<const std::int64_t> rows) {
    if (rows.empty())
        return {};
    gather(rows, m_copies);
    return m_copies.read();
}

void DeviceRows::gather(std::span<const std::int64_t> rows, DeviceArray<float>& values) {
    gatherRows(m_gpu, m_matrix, m_indices.assign(rows), std::ssize(rows),
               values.resize(rows.size() * m_matrix.columns));
}

HalfRows DeviceRows::reserveHalfRows(std::int64_t rows) {
    m_half = {};
    if (std::ssize(m_norms) > rows) {
        m_halfValues.release();
        m_norms.release();
    }
    ScreenFrame frame = fitScreenFrame(copyRows(screenSampleRows(m_matrix.rows)), m_matrix.columns);
    frame.centre.resize(roundUp(m_matrix.columns, 64));
    const int stride = int(roundUp(m_matrix.columns, 8));
    return {{m_centre.assign(frame.centre), frame.scale},
            stride,
            m_halfValues.resize(rows * stride),
            m_norms.resize(rows)};
}

const HalfRows& DeviceRows::halfRows(Monitor& monitor) {
    if (m_half.values != nullptr)
        return m_half;
    const HalfRows half = reserveHalfRows(m_matrix.rows);
    forEachSlice(surveyLimit, monitor,
                 [&](RowSet range) { convertRows(m_gpu, m_matrix, half, range); });
    return m_half = half;
}

} // namespace lloydscope::cuda
