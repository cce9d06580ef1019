#include "core/io/StackedSource.h"

#include "core/io/FileStack.h"
#include "core/io/StackedAnnotations.h"

#include <algorithm>

namespace lloydscope {
namespace {

class StackedSource final : public RowSource {
public:
    StackedSource(const SourceAddress& address, const Monitor& monitor)
        : m_files(address, monitor) {
        describe() = m_files.whole();
        stacking::joinAnnotations(m_files, *this, monitor);
    }

    bool isExactInFloat() const override { return m_files.isExactInFloat(); }
    std::int64_t blockRows() const override { return m_files.blockRows(); }
    std::optional<std::int64_t> storedValues() const override { return m_files.storedValues(); }
    void keepFill() override {
        m_files.keepFill();
        describe().keepsFill = true;
    }

    void read(std::int64_t first, std::int64_t count, double* values) override {
        readRows(first, count, values);
    }
    void read(std::int64_t first, std::int64_t count, float* values) override {
        readRows(first, count, values);
    }

    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        rows.offsets.assign(1, 0);
        rows.columns.clear();
        rows.values.clear();
        SparseRows piece;
        const auto readPart = [&](std::size_t part, std::int64_t start, std::int64_t length) {
            m_files.sourceOf(part).readSparse(start, length, piece);
            if (!m_files.columnOrder(part).empty())
                reorder(piece, m_files.columnOrder(part));
            for (std::int64_t row = 1; row <= length; ++row)
                rows.offsets.push_back(std::ssize(rows.values) + piece.offsets[row]);
            rows.columns.insert(rows.columns.end(), piece.columns.begin(), piece.columns.end());
            rows.values.insert(rows.values.end(), piece.values.begin(), piece.values.end());
        };
        m_files.forEachPart(first, count, readPart);
    }

    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override {
        const auto readPart = [&](std::size_t part, std::int64_t start, std::int64_t length) {
            const std::vector<int>& order = m_files.columnOrder(part);
            return m_files.sourceOf(part).readColumn(order.empty() ? column : order[column], start,
                                                     length);
        };
        return m_files.gather(first, count, readPart);
    }

private:
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values) {
        const std::int64_t columns = info().columns;
        std::vector<T> stored;
        const auto readPart = [&](std::size_t part, std::int64_t start, std::int64_t length) {
            m_files.sourceOf(part).read(start, length, values);
            const std::vector<int>& order = m_files.columnOrder(part);
            for (std::int64_t row = 0; row < length && !order.empty(); ++row) {
                stored.assign(values + row * columns, values + (row + 1) * columns);
                for (std::int64_t column = 0; column < columns; ++column)
                    values[row * columns + column] = stored[order[column]];
            }
            values += length * columns;
        };
        m_files.forEachPart(first, count, readPart);
    }

    static void reorder(SparseRows& rows, const std::vector<int>& order) {
        std::vector<std::int32_t> places(order.size());
        for (std::int32_t column = 0; column < std::ssize(order); ++column)
            places[order[column]] = column;
        std::vector<std::pair<std::int32_t, double>> entries;
        for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
            entries.clear();
            for (std::int64_t at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at)
                entries.emplace_back(places[rows.columns[at]], rows.values[at]);
            std::ranges::sort(entries);
            for (std::int64_t at = rows.offsets[row]; const auto& [column, value] : entries) {
                rows.columns[at] = column;
                rows.values[at++] = value;
            }
        }
    }

    stacking::FileStack m_files;
};

} // namespace

std::unique_ptr<RowSource> stackFiles(const SourceAddress& address, const Monitor& monitor) {
    return std::make_unique<StackedSource>(address, monitor);
}

} // namespace lloydscope
