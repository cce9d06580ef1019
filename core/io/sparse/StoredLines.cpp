#include "core/io/sparse/StoredLines.h"

#include "core/data/Format.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/hdf5/Fill.h"
#include "core/io/hdf5/Hdf5Types.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::sparse {
namespace {

using namespace hdf5;

constexpr std::int64_t pieceValues = 1 << 20;

} // namespace

std::int64_t pieceEnd(std::span<const std::int64_t> offsets, std::int64_t first,
                      std::int64_t last) {
    return std::lower_bound(offsets.begin() + first + 1, offsets.begin() + last,
                            offsets[first] + pieceValues) -
           offsets.begin();
}

StoredLines::StoredLines(hid_t group, const Plan& plan, SourceInfo& info, const Monitor& monitor)
    : m_plan(plan), m_title(info.title()), m_monitor(monitor) {
    const auto open = [&](const std::string& name) {
        return Handle(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
    };
    if (check(H5Lexists(group, plan.values.c_str(), H5P_DEFAULT)) > 0)
        m_size = std::int64_t(extentOf(open(plan.values))[0]);
    if (m_size > 0) {
        const Handle values = open(plan.values);
        const Handle indices = open(plan.indices);
        m_isBool = typeName(Handle(H5Dget_type(values))) == "bool";
        m_hasFloatIndices = H5Tget_class(Handle(H5Dget_type(indices))) == H5T_FLOAT;
        m_values = std::make_unique<RangeReader>(values, monitor);
        m_values->markGaps(values, info);
        m_indices = std::make_unique<RangeReader>(indices, monitor);
        m_isExactInFloat = m_values->isExactInFloat();
    }
    requireWritten(open(plan.offsets), plan.offsets, plan.lines() + 1);
    readOffsets(open(plan.offsets));
    if (m_offsets.back() > 0)
        requireWritten(open(plan.indices), plan.indices, m_offsets.back());
}

/// Without its place, a value cannot even be a gap.
void StoredLines::requireWritten(hid_t dataset, const std::string& name, std::int64_t count) const {
    Fill(dataset).forEachHole({{0}, {count}}, [&](const array::Box&) {
        refuse("parts of '" + name + "' were never written");
    });
}

void StoredLines::refuse(const std::string& fault) const {
    throw Error(
        formatText("Cannot read the sparse matrix {}: {}. Save the matrix again.", m_title, fault));
}

void StoredLines::readOffsets(hid_t dataset) {
    const std::int64_t count = m_plan.lines() + 1;
    requireMemory(double(count) * (sizeof(double) + sizeof(std::int64_t)), "Opening " + m_title);
    std::vector<double> stored(count);
    RangeReader(dataset, m_monitor).read(0, count, stored.data());
    m_offsets.reserve(count);
    for (const double offset : stored) {
        const auto refuseOffset = [&](const std::string& fault) {
            refuse(formatText("offset {} in '{}' is {}, {}", m_offsets.size(), m_plan.offsets,
                              formatNumber(offset), fault));
        };
        if (offset != std::floor(offset))
            refuseOffset("which is not a whole number");
        if (m_offsets.empty() && offset != 0)
            refuseOffset("but the first must be 0");
        if (!m_offsets.empty() && offset < double(m_offsets.back()))
            refuseOffset(formatText("so they run backwards from {}", m_offsets.back()));
        if (offset > double(m_size))
            refuseOffset("but it stores only " + formatCount(m_size, "value"));
        m_offsets.push_back(std::int64_t(offset));
    }
}

void StoredLines::readIndices(std::int64_t first, std::span<std::int32_t> indices) {
    m_indices->read(first, std::ssize(indices), indices.data());
    std::uint32_t highest = 0; // A negative one is higher than any other.
    for (const std::int32_t index : indices)
        highest = std::max(highest, std::uint32_t(index));
    if (highest < m_plan.lineLength() && !m_hasFloatIndices)
        return;

    std::vector<double> stored(indices.size());
    m_indices->read(first, std::ssize(stored), stored.data());
    const auto wrong = std::ranges::find_if_not(stored, [&](double index) {
        return index >= 0 && index < double(m_plan.lineLength()) && index == std::floor(index);
    });
    if (wrong == stored.end())
        return;
    const auto next = std::ranges::upper_bound(m_offsets, first + (wrong - stored.begin()));
    refuse(formatText("{0} {2} has a value in {1} {3}, but the {1}s run from 0 to {4}",
                      m_plan.linesAreRows ? "row" : "column",
                      m_plan.linesAreRows ? "column" : "row", next - m_offsets.begin() - 1,
                      formatNumber(*wrong), m_plan.lineLength() - 1));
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
    lines.values.resize(end - start);
    if (start == end)
        return;
    readIndices(start, lines.columns);
    m_values->read(start, end - start, lines.values.data());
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
