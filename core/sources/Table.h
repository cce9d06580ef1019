#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"

#include <memory>
#include <unordered_map>

namespace lloydscope {

/// Joins columns of equal length, wherever they are stored, in the order in which they are added.
/// A name that is taken gets a suffix, as in "x.1".
class Table final : public RowSource {
public:
    /// About what a column costs in memory, with its name.
    static constexpr double bytesPerColumn = 400;

    /// Takes `info` with its rows, but without its columns. `monitor` must outlive the table.
    Table(SourceInfo info, const Monitor& monitor);

    /// One column of a block. A range of rows is read from each block once, however many of its
    /// columns are added; readColumn() is the block's own. The block's notes become the table's.
    void addColumn(const std::string& name, const std::shared_ptr<RowSource>& block, int column);
    /// A column of numbers that is stored by itself.
    void addColumn(const std::string& name, AnnotationReader reader, bool isExactInFloat = false);
    /// A column that is no feature. Returns its index among the annotations.
    int addAnnotation(const std::string& name, AnnotationReader reader, bool isText = true);
    void addRowNames(const std::string& name, AnnotationReader reader, bool isText = true);

    bool isExactInFloat() const override { return m_isExactInFloat; }
    ElementType narrowType() const override;
    std::int64_t blockRows() const override { return m_blockRows; }
    void keepFill() override;
    void read(std::int64_t first, std::int64_t count, double* values) override;
    void read(std::int64_t first, std::int64_t count, float* values) override;
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override;

private:
    struct Placement {
        int from; ///< In the block.
        int to;
    };

    std::string uniqueName(const std::string& name);
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values);
    template <typename T>
    void readBlock(RowSource& block, const std::vector<Placement>& placements, std::int64_t first,
                   std::int64_t count, T* values) const;

    const Monitor& m_monitor;
    std::vector<AnnotationReader> m_readers; ///< One per column.
    std::vector<int> m_loneColumns;
    std::unordered_map<std::shared_ptr<RowSource>, std::vector<Placement>> m_blocks;
    std::unordered_map<std::string, int> m_nameUses;
    std::int64_t m_blockRows = 1;
    bool m_isExactInFloat = true;
};

/// A table whose columns of numbers have become its rows. Its first column names the new columns,
/// and its header the new rows. The first read takes the whole table into memory. `monitor` must
/// outlive the result. Throws Cancelled or Error.
std::unique_ptr<RowSource> turnTable(std::unique_ptr<RowSource> table, const Monitor& monitor);

} // namespace lloydscope
