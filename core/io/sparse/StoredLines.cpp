#include "core/io/sparse/StoredLines.h"

#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/hdf5/Array.h"
#include "core/io/hdf5/Hdf5Types.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace lloydscope::sparse {
namespace {

using namespace hdf5;

constexpr std::int64_t pieceValues = 1 << 20;
constexpr std::int64_t mostKeptValues = 1 << 25;

} // namespace

std::int64_t pieceEnd(std::span<const std::int64_t> offsets, std::int64_t first,
                      std::int64_t last) {
    return std::lower_bound(offsets.begin() + first + 1, offsets.begin() + last,
                            offsets[first] + pieceValues) -
           offsets.begin();
}

StoredLines::Part::Part(hid_t group, const std::string& name, const SourceInfo& matrix,
                        const Monitor& monitor) {
    if (check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) == 0)
        return;
    const Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
    if (extentOf(dataset)[0] == 0)
        return;
    SourceInfo info;
    info.file = matrix.file;
    info.dataset = (matrix.dataset == "/" ? "" : matrix.dataset) + '/' + name;
    m_source = openArray(dataset, std::move(info), monitor);
}

std::span<const double> StoredLines::Part::next(std::int64_t first, std::int64_t last) {
    if (first < m_start || first >= m_end) {
        const std::int64_t chunk = std::min(m_source->blockRows(), mostKeptValues);
        const std::int64_t wanted = std::min(last, first + pieceValues);
        const std::int64_t end = std::min(size(), (wanted + chunk - 1) / chunk * chunk);
        m_end = m_start = first / chunk * chunk;
        m_kept.resize(end - m_start);
        m_source->read(m_start, end - m_start, m_kept.data());
        m_end = end;
    }
    return std::span(m_kept).subspan(first - m_start, std::min(last, m_end) - first);
}

StoredLines::StoredLines(hid_t group, const Plan& plan, const SourceInfo& info,
                         const Monitor& monitor)
    : m_plan(plan),
      m_title(info.title()),
      m_monitor(monitor),
      m_values(group, plan.values, info, monitor),
      m_indices(group, plan.indices, info, monitor),
      m_isExactInFloat(m_values.isExactInFloat()) {
    if (m_values.size() > 0) {
        const Handle values(H5Dopen2(group, plan.values.c_str(), H5P_DEFAULT));
        m_isBool = typeName(Handle(H5Dget_type(values))) == "bool";
    }
    readOffsets(Part(group, plan.offsets, info, monitor));
}

void StoredLines::refuse(const std::string& fault) const {
    throw Error(std::format("Cannot read the sparse matrix {}: {}. Save the matrix again.", m_title,
                            fault));
}

void StoredLines::readOffsets(Part stored) {
    requireMemory(double(stored.size()) * sizeof(std::int64_t), "Opening " + m_title);
    m_offsets.reserve(stored.size());
    const auto refuseOffset = [&](double offset, const std::string& fault) {
        refuse(std::format("offset {} in '{}' is {}, {}", m_offsets.size(), m_plan.offsets,
                           formatNumber(offset), fault));
    };
    while (std::ssize(m_offsets) < stored.size()) {
        for (const double offset : stored.next(std::ssize(m_offsets), stored.size())) {
            if (offset != std::floor(offset))
                refuseOffset(offset, "which is not a whole number");
            if (m_offsets.empty() && offset != 0)
                refuseOffset(offset, "but the first must be 0");
            if (!m_offsets.empty() && offset < double(m_offsets.back()))
                refuseOffset(offset,
                             std::format("so they run backwards from {}", m_offsets.back()));
            if (offset > double(m_values.size()))
                refuseOffset(offset, "but it stores only " + formatCount(m_values.size(), "value"));
            m_offsets.push_back(std::int64_t(offset));
        }
    }
}

void StoredLines::readIndices(std::int64_t first, std::int64_t last, std::int32_t* indices) {
    const auto length = double(m_plan.lineLength());
    while (first < last) {
        for (const double index : m_indices.next(first, last)) {
            if (!(index >= 0 && index < length) || std::int32_t(index) != index) {
                const auto line =
                    std::ranges::upper_bound(m_offsets, first) - m_offsets.begin() - 1;
                refuse(std::format("{0} {2} has a value in {1} {3}, but the {1}s run from 0 to {4}",
                                   m_plan.linesAreRows ? "row" : "column",
                                   m_plan.linesAreRows ? "column" : "row", line,
                                   formatNumber(index), m_plan.lineLength() - 1));
            }
            *indices++ = std::int32_t(index);
            ++first;
        }
    }
}

void StoredLines::read(std::int64_t first, std::int64_t count, SparseRows& lines) {
    const std::int64_t start = m_offsets[first];
    const std::int64_t end = m_offsets[first + count];
    if (std::size_t(end - start) > lines.values.capacity()) {
        requireMemory(double(end - start) * (sizeof(std::int32_t) + sizeof(double)),
                      "Reading " + m_title);
    }
    lines.offsets.resize(count + 1);
    for (std::int64_t line = 0; line <= count; ++line)
        lines.offsets[line] = m_offsets[first + line] - start;
    lines.columns.resize(end - start);
    readIndices(start, end, lines.columns.data());
    lines.values.clear();
    lines.values.reserve(end - start);
    while (std::ssize(lines.values) < end - start) {
        const std::span values = m_values.next(start + std::ssize(lines.values), end);
        lines.values.insert(lines.values.end(), values.begin(), values.end());
    }
    putInOrder(lines);
}

void StoredLines::putInOrder(SparseRows& lines) const {
    // A position in the high half, and the value's place in the line in the low one.
    std::vector<std::uint64_t> keys;
    std::vector<double> values;
    std::int64_t start = 0;
    std::int64_t kept = 0;
    for (std::int64_t& offset : std::span(lines.offsets).subspan(1)) {
        m_monitor.throwIfCancelled();
        const std::span positions = std::span(lines.columns).subspan(start, offset - start);
        if (kept == start &&
            std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end()) {
            kept = start = offset;
            continue;
        }
        if (positions.size() >> 32 != 0)
            refuse("it repeats its positions billions of times");
        keys.clear();
        for (const std::int32_t position : positions)
            keys.push_back(std::uint64_t(position) << 32 | keys.size());
        std::ranges::sort(keys);
        values.assign(lines.values.begin() + start, lines.values.begin() + offset);
        const std::int64_t firstKept = kept;
        for (const std::uint64_t key : keys) {
            const auto position = std::int32_t(key >> 32);
            const double value = values[std::uint32_t(key)];
            if (kept > firstKept && lines.columns[kept - 1] == position) {
                double& sum = lines.values[kept - 1];
                sum = m_isBool ? std::max(sum, value) : sum + value;
                if (m_isExactInFloat)
                    sum = float(sum);
            } else {
                lines.columns[kept] = position;
                lines.values[kept++] = value;
            }
        }
        start = std::exchange(offset, kept);
    }
    lines.columns.resize(kept);
    lines.values.resize(kept);
}

} // namespace lloydscope::sparse
