#include "core/data/Format.h"
#include "core/io/Catalogue.h"
#include "core/io/sparse/HeldColumns.h"

#include <algorithm>

namespace lloydscope::sparse {
namespace {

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
        Annotation result;
        result.type = isExactInFloat() ? Annotation::Type::Float32 : Annotation::Type::Float64;
        result.numbers.resize(count);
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

    void requireRows(std::int64_t first, std::int64_t count) const {
        if (first < 0 || count < 0 || count > info().rows - first)
            throw Error(formatText("Cannot read {}: there are no such rows.", info().title()));
    }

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
        throw SparseFormatError(
            formatText("{} is a square sparse matrix that does not say whether its rows (CSR) or "
                       "its columns (CSC) are compressed. Say which with --sparse-format csr|csc.",
                       info.title()));
    }
    if (plan.isUndecided) {
        settled.linesAreRows = chosen == "csr";
        if (constexpr std::string_view vague = "sparse"; info.layout.ends_with(vague))
            info.layout.resize(info.layout.size() - vague.size());
        info.layout += settled.linesAreRows ? "CSR" : "CSC";
    } else if (!chosen.empty() && chosen != stored) {
        throw Error(formatText("The file shows that {} is stored as {}, and not as {}. Leave out "
                               "--sparse-format.",
                               info.title(), stored, chosen));
    }
    return std::make_unique<SparseSource>(group, settled, std::move(info), monitor);
}

} // namespace lloydscope::sparse
