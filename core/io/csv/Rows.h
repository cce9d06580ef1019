#pragma once

#include "core/data/RowSource.h"
#include "core/io/csv/Columns.h"

namespace lloydscope::csv {

/// The features of a file, as a block of columns for a Table.
class Rows final : public RowSource {
public:
    /// `dataset` is "/", or the path of a column of vectors. `monitor` must outlive it.
    Rows(const std::string& file, const std::string& dataset, const ReadOptions& reading,
         const Monitor& monitor);

    const Dialect& dialect() const { return m_dialect; }
    const Columns& columns() const { return m_columns; }
    bool isExactInFloat() const override { return false; }
    void read(std::int64_t first, std::int64_t count, double* values) override;
    void read(std::int64_t first, std::int64_t count, float* values) override;
    Annotation readColumn(int column, std::int64_t first, std::int64_t count) override;
    /// Any of the file's columns.
    Annotation readCells(const Column& column, std::int64_t first, std::int64_t count);
    /// Valid until the next call of this or of those that read a column.
    const Record& recordOf(std::int64_t row);

private:
    struct SplitPiece {
        std::string text;
        std::vector<Record> rows;
    };

    /// The pieces that hold these rows, as a range of indices.
    std::pair<std::size_t, std::size_t> piecesOf(std::int64_t first, std::int64_t count) const;
    /// Calls `use(row, record)` for the piece's rows before `end`.
    template <typename Use>
    void forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                    const Use& use) const;
    template <typename T>
    void readRows(std::int64_t first, std::int64_t count, T* values);

    TextFile m_file;
    Dialect m_dialect;
    std::vector<Piece> m_pieces;
    Columns m_columns;
    std::vector<Column> m_features;
    const Monitor& m_monitor;
    /// The last few megabytes that were read by column, since other columns tend to follow.
    std::map<const Piece*, std::unique_ptr<SplitPiece>> m_kept;
    std::int64_t m_keptBytes = 0;
};

} // namespace lloydscope::csv
