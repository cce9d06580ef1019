#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/sources/Sources.h"
#include "core/sources/hdf5/Array.h"
#include "core/sources/hdf5/Fill.h"
#include "core/sources/hdf5/SparseMatrix.h"
#include "core/sources/hdf5/Types.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

namespace lloydscope::sparse {
namespace {

using namespace hdf5;

constexpr std::int64_t pieceValues = 1 << 20;

/// Where the run of lines from `first` ends that holds about a million values; at most at `last`.
std::int64_t pieceEnd(std::span<const std::int64_t> offsets, std::int64_t first,
                      std::int64_t last) {
    return std::lower_bound(offsets.begin() + first + 1, offsets.begin() + last,
                            offsets[first] + pieceValues) -
           offsets.begin();
}

/// Sorts lines by position. The values of one position keep their order.
class LineSorter {
public:
    /// Returns whether all positions differ.
    bool sort(std::span<std::int32_t> positions, double* values) {
        if (ascend(positions))
            return true;
        m_keys.resize(positions.size());
        for (std::size_t place = 0; place < positions.size(); ++place)
            m_keys[place] = std::int64_t(positions[place]) << 32 | std::int64_t(place);
        std::ranges::sort(m_keys);
        m_values.assign(values, values + positions.size());
        for (std::size_t place = 0; place < positions.size(); ++place) {
            positions[place] = std::int32_t(m_keys[place] >> 32);
            values[place] = m_values[std::uint32_t(m_keys[place])];
        }
        return ascend(positions);
    }

private:
    /// It does not end early, so that the compiler can use vectors.
    static bool ascend(std::span<const std::int32_t> positions) {
        int faults = 0;
        for (std::size_t place = 1; place < positions.size(); ++place)
            faults |= int(positions[place - 1] >= positions[place]);
        return faults == 0;
    }

    /// A position in the high half, and the value's place in the line in the low one.
    std::vector<std::int64_t> m_keys;
    std::vector<double> m_values;
};

/// The lines of a compressed matrix, straight from its file. Faults in the matrix throw Error,
/// and those in the file Failure.
class StoredLines {
public:
    /// For a plan that measure() accepts. Reads and checks the offsets, and notes in `info` any
    /// fill among the values.
    StoredLines(hid_t group, const Plan& plan, SourceInfo& info, const Monitor& monitor)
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

    /// As stored, where duplicates still count.
    std::span<const std::int64_t> offsets() const { return m_offsets; }
    bool isExactInFloat() const { return m_isExactInFloat; }

    /// Replaces `lines`, whose `columns` are the positions in a line. They come sorted, and the
    /// values of one position are summed in the order and the precision in which they are stored.
    void read(std::int64_t first, std::int64_t count, SparseRows& lines) {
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
        m_indices->read(start, end - start, lines.columns.data());
        m_values->read(start, end - start, lines.values.data());

        std::atomic<bool> mayBeWrong = m_hasFloatIndices;
        std::atomic<bool> hasRepeats = false;
        const std::int64_t parts = std::min(count, 1 + (end - start) / (1 << 16));
        parallelFor(parts, [&](std::int64_t part) {
            LineSorter sorter;
            for (std::int64_t line = count * part / parts; line < count * (part + 1) / parts;
                 ++line) {
                m_monitor.throwIfCancelled();
                const std::int64_t offset = lines.offsets[line];
                const std::span positions(lines.columns.data() + offset,
                                          lines.offsets[line + 1] - offset);
                if (positions.size() >> 32 != 0)
                    refuse("it repeats its positions billions of times");
                if (!sorter.sort(positions, lines.values.data() + offset))
                    hasRepeats = true;
                if (!positions.empty() &&
                    (positions.front() < 0 || positions.back() >= m_plan.lineLength()))
                    mayBeWrong = true;
            }
        });
        if (mayBeWrong)
            requireSoundIndices(start, end - start);
        if (hasRepeats)
            sumRepeats(lines);
    }

private:
    /// Without its place, a value cannot even be a gap.
    void requireWritten(hid_t dataset, const std::string& name, std::int64_t count) const {
        Fill(dataset).forEachHole({{0}, {count}}, [&](const array::Box&) {
            refuse("parts of '" + name + "' were never written");
        });
    }

    void readOffsets(hid_t dataset) {
        const std::int64_t count = m_plan.lines() + 1;
        requireMemory(double(count) * (sizeof(double) + sizeof(std::int64_t)),
                      "Opening " + m_title);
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

    /// Reads the indices again, with all their digits.
    void requireSoundIndices(std::int64_t first, std::int64_t count) {
        std::vector<double> stored(count);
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

    /// For sorted lines.
    void sumRepeats(SparseRows& lines) const {
        std::int64_t index = 0;
        std::int64_t kept = 0;
        for (std::int64_t& offset : std::span(lines.offsets).subspan(1)) {
            m_monitor.throwIfCancelled();
            for (const std::int64_t firstKept = kept; index < offset; ++index) {
                const double value = lines.values[index];
                if (kept > firstKept && lines.columns[kept - 1] == lines.columns[index]) {
                    double& sum = lines.values[kept - 1];
                    sum = m_isBool ? std::max(sum, value) : sum + value;
                    if (m_isExactInFloat)
                        sum = float(sum);
                } else {
                    lines.columns[kept] = lines.columns[index];
                    lines.values[kept++] = value;
                }
            }
            offset = kept;
        }
        lines.columns.resize(kept);
        lines.values.resize(kept);
    }

    [[noreturn]] void refuse(const std::string& fault) const {
        throw Error(formatText("Cannot read the sparse matrix {}: {}. Save the matrix again.",
                               m_title, fault));
    }

    Plan m_plan;
    std::string m_title;
    const Monitor& m_monitor;
    /// Both are null if nothing is stored.
    std::unique_ptr<hdf5::RangeReader> m_values;
    std::unique_ptr<hdf5::RangeReader> m_indices;
    std::int64_t m_size = 0;
    bool m_hasFloatIndices = false; ///< As R writes whatever it was not told is an integer.
    bool m_isExactInFloat = true;
    bool m_isBool = false;
    std::vector<std::int64_t> m_offsets;
};

constexpr double bandValues = 1 << 19;
constexpr std::size_t mostShares = 16;
// Each column's cursor points into memory of its own, which the processor cannot foresee.
constexpr std::size_t prefetchDistance = 8;

/// Compressed columns in memory, which give their rows. Turning the whole matrix would take a
/// second copy or a second pass over the file, so each band of rows is turned when it is asked for.
class HeldColumns {
public:
    /// Reads all of `stored`. Throws Error if that does not fit in memory.
    HeldColumns(StoredLines& stored, const SourceInfo& info, const Monitor& monitor)
        : m_monitor(monitor) {
        const std::int64_t values = stored.offsets().back();
        const double perRow = std::max(1.0, double(values) / double(info.rows));
        m_bandRows = std::int64_t(std::ceil(std::max(bandValues, 4.0 * info.columns) / perRow));

        const std::string work = "Taking rows from the compressed columns (CSC) of " + info.title();
        requireMemory(double(values) * (sizeof(std::int32_t) + sizeof(float)) +
                          2.0 * info.columns * sizeof(std::int64_t),
                      work);
        m_rows.reserve(values);
        m_narrow.reserve(values);
        m_cursors.resize(info.columns);
        m_offsets.reserve(stored.offsets().size());
        m_offsets.push_back(0);
        SparseRows piece;
        for (std::int64_t first = 0; first < info.columns;) {
            const std::int64_t last = pieceEnd(stored.offsets(), first, info.columns);
            stored.read(first, last - first, piece);
            for (const std::int64_t offset : std::span(piece.offsets).subspan(1))
                m_offsets.push_back(std::ssize(m_rows) + offset);
            keepValues(piece.values, work);
            m_rows.insert(m_rows.end(), piece.columns.begin(), piece.columns.end());
            first = last;
        }
    }

    /// Cheapest where the last read ended.
    void read(std::int64_t first, std::int64_t count, SparseRows& rows) {
        if (std::exchange(m_cursorRow, -1) != first) {
            for (std::size_t column = 0; column < m_cursors.size(); ++column) {
                m_cursors[column] =
                    std::lower_bound(m_rows.begin() + m_offsets[column],
                                     m_rows.begin() + m_offsets[column + 1], first) -
                    m_rows.begin();
            }
        }
        rows.offsets.assign(1, 0);
        for (std::int64_t done = 0; done < count; done += m_bandRows) {
            m_monitor.throwIfCancelled();
            const std::int64_t band = std::min(m_bandRows, count - done);
            if (m_wide.empty())
                appendBand(m_narrow, first + done, band, rows);
            else
                appendBand(m_wide, first + done, band, rows);
        }
        rows.columns.resize(rows.offsets.back());
        rows.values.resize(rows.offsets.back());
        m_cursorRow = first + count;
    }

private:
    void keepValues(std::span<const double> values, const std::string& work) {
        if (m_wide.empty()) {
            const auto isNarrow = [](double value) {
                return float(value) == value || std::isnan(value);
            };
            if (std::ranges::all_of(values, isNarrow)) {
                m_narrow.insert(m_narrow.end(), values.begin(), values.end());
                return;
            }
            const std::size_t all = m_rows.capacity();
            requireMemory(double(all) * sizeof(double) +
                              double(all - m_rows.size()) * sizeof(std::int32_t),
                          work);
            m_wide.reserve(all);
            m_wide.assign(m_narrow.begin(), m_narrow.end());
            m_narrow = Buffer<float>();
        }
        m_wide.insert(m_wide.end(), values.begin(), values.end());
    }

    /// A counting sort by row, with a share of the columns for each thread. Shares and columns are
    /// placed in order, so they ascend in each row.
    template <typename Value>
    void appendBand(const Buffer<Value>& values, std::int64_t first, std::int64_t count,
                    SparseRows& rows) {
        const std::size_t columns = m_cursors.size();
        const std::size_t shares = std::clamp<std::size_t>(
            std::min(columns / 256, std::size_t(bandValues) / count), 1, mostShares);
        const auto forEachValue = [&](const auto* upcoming, const auto& use, bool advances) {
            parallelFor(std::int64_t(shares), [&](std::size_t share) {
                const std::size_t last = columns * (share + 1) / shares - 1;
                for (std::size_t column = columns * share / shares; column <= last; ++column) {
                    const std::int64_t ahead = m_cursors[std::min(column + prefetchDistance, last)];
                    __builtin_prefetch(m_rows.data() + ahead);
                    __builtin_prefetch(upcoming + ahead);
                    const std::int64_t end = m_offsets[column + 1];
                    std::int64_t index = m_cursors[column];
                    for (; index < end && m_rows[index] < first + count; ++index)
                        use(share * count + m_rows[index] - first, column, index);
                    if (advances)
                        m_cursors[column] = index;
                }
            });
        };

        // For each share and row, first its number of values, then where the next one goes.
        std::vector<std::int64_t> next(shares * count, 0);
        forEachValue(
            m_rows.data(), [&](std::size_t slot, std::size_t, std::int64_t) { ++next[slot]; },
            false);
        std::int64_t total = rows.offsets.back();
        for (std::int64_t row = 0; row < count; ++row) {
            for (std::size_t share = 0; share < shares; ++share)
                total += std::exchange(next[share * count + row], total);
            rows.offsets.push_back(total);
        }
        if (std::ssize(rows.columns) < total || std::ssize(rows.values) < total) {
            rows.columns.resize(total);
            rows.values.resize(total);
        }
        forEachValue(
            values.data(),
            [&](std::size_t slot, std::size_t column, std::int64_t index) {
                const std::int64_t place = next[slot]++;
                rows.columns[place] = std::int32_t(column);
                rows.values[place] = values[index];
            },
            true);
    }

    const Monitor& m_monitor;
    std::int64_t m_bandRows;
    std::vector<std::int64_t> m_offsets;
    Buffer<std::int32_t> m_rows;
    /// The values are narrow for as long as that loses nothing, as with counts of any type.
    Buffer<float> m_narrow;
    Buffer<double> m_wide;
    /// For each column, its first value that is not above the row `m_cursorRow`.
    std::vector<std::int64_t> m_cursors;
    std::int64_t m_cursorRow = -1;
};

class SparseSource final : public RowSource {
public:
    SparseSource(hid_t group, const Plan& plan, SourceInfo info, const Monitor& monitor)
        : m_monitor(monitor),
          m_linesAreRows(plan.linesAreRows),
          m_stored(group, plan, info, monitor) {
        describe() = std::move(info);
    }

    bool isExactInFloat() const override { return m_stored.isExactInFloat(); }
    std::optional<std::int64_t> storedValues() const override { return m_stored.offsets().back(); }
    /// Rows from compressed columns cost a visit to every column, however few they are.
    std::int64_t blockRows() const override { return m_linesAreRows ? 1 : 128; }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        spread(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        spread(first, count, values);
    }

    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        requireRows(first, count);
        if (m_linesAreRows) {
            m_stored.read(first, count, rows);
            return;
        }
        if (!m_held)
            m_held.emplace(m_stored, info(), m_monitor);
        m_held->read(first, count, rows);
    }

    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        requireRows(first, count);
        Annotation result = Annotation::zeros(count, isExactInFloat());
        if (m_linesAreRows) {
            forEachRow(first, count, [&](std::int64_t row, Columns columns, const double* values) {
                const auto found = std::ranges::lower_bound(columns, column);
                if (found != columns.end() && *found == column)
                    result.numbers[row] = values[found - columns.begin()];
            });
            return result;
        }
        m_stored.read(column, 1, m_piece);
        for (std::size_t index = 0; index < m_piece.values.size(); ++index) {
            const std::int64_t row = m_piece.columns[index] - first;
            if (row >= 0 && row < count)
                result.numbers[row] = m_piece.values[index];
        }
        return result;
    }

private:
    using Columns = std::span<const std::int32_t>;

    /// `use` is given the row's number from `first` on, its columns and their values.
    template <typename Use>
    void forEachRow(std::int64_t first, std::int64_t count, const Use& use) {
        const std::int64_t band = std::max<std::int64_t>(blockRows(), (1 << 22) / info().columns);
        for (std::int64_t done = 0; done < count;) {
            const std::int64_t start = first + done;
            const std::int64_t rows =
                m_linesAreRows ? pieceEnd(m_stored.offsets(), start, first + count) - start
                               : std::min(count - done, band);
            readSparse(start, rows, m_piece);
            for (std::int64_t row = 0; row < rows; ++row) {
                m_monitor.throwIfCancelled();
                const std::int64_t offset = m_piece.offsets[row];
                use(done++,
                    Columns(m_piece.columns).subspan(offset, m_piece.offsets[row + 1] - offset),
                    m_piece.values.data() + offset);
            }
        }
    }

    template <typename T>
    void spread(std::int64_t first, std::int64_t count, T* dense) {
        requireRows(first, count);
        forEachRow(first, count, [&](std::int64_t row, Columns columns, const double* values) {
            T* const target = dense + row * info().columns;
            std::fill_n(target, info().columns, T(0));
            for (const std::int32_t column : columns)
                target[column] = T(*values++);
        });
    }

    const Monitor& m_monitor;
    bool m_linesAreRows;
    StoredLines m_stored;
    std::optional<HeldColumns> m_held;
    SparseRows m_piece;
};

} // namespace

std::unique_ptr<RowSource> open(hid_t group, const Plan& plan, SourceInfo info,
                                const Monitor& monitor) {
    const std::string chosen = info.reading.sparseFormat;
    const std::string stored = plan.linesAreRows != plan.isTransposed ? "csr" : "csc";
    Plan settled = plan;
    if (plan.isUndecided && chosen.empty()) {
        throw SparseFormatError(formatText(
            "{} is a square sparse matrix that does not say whether its rows (CSR) or its columns "
            "(CSC) are compressed. Say which: csr or csc ⟦option sparse-format⟧.",
            info.title()));
    }
    if (plan.isUndecided) {
        settled.linesAreRows = chosen == "csr";
        using enum LayoutType::Compressed;
        if (info.layoutType.compressed == Undecided) // The name then ends as measure() left it.
            info.layout.resize(info.layout.size() - std::string_view("sparse").size());
        info.layout += settled.linesAreRows ? "CSR" : "CSC";
        info.layoutType.compressed = settled.linesAreRows ? Rows : Columns;
    } else if (!chosen.empty() && chosen != stored) {
        throw Error(formatText("The file shows that {} is stored as {}, and not as {}. Name no "
                               "format ⟦option sparse-format⟧.",
                               info.title(), stored, chosen));
    }
    return std::make_unique<SparseSource>(group, settled, std::move(info), monitor);
}

} // namespace lloydscope::sparse
