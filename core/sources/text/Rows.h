#pragma once

#include "core/data/RowSource.h"
#include "core/io/csv/Survey.h"

namespace lloydscope::csv {

/// The features of a surveyed file, as a block of columns for a Table.
class Rows final : public RowSource {
public:
    /// `monitor` must outlive it.
    Rows(Survey survey, const Monitor& monitor);

    const Survey& survey() const { return m_survey; }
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

    /// The pieces that hold these rows.
    std::span<const Piece> piecesOf(std::int64_t first, std::int64_t count) const;
    void forEachRow(const Piece& piece, std::string_view text, std::int64_t end,
                    const std::function<void(std::int64_t, const Record&)>& use) const;
    template <typename T>
    void fill(std::int64_t first, std::int64_t count, T* values);

    Survey m_survey;
    std::vector<Column> m_features;
    const Monitor& m_monitor;
    /// The last few megabytes that were read by column, since other columns tend to follow.
    std::map<const Piece*, std::unique_ptr<SplitPiece>> m_kept;
};

} // namespace lloydscope::csv
