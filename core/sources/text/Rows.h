#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"
#include "core/matrix/SourceInfo.h"
#include "core/sources/text/TableScan.h"

#include <functional>
#include <memory>
#include <string_view>

namespace lloydscope::csv {

/// The features of a scanned file, as a block of columns for a Table.
class Rows final : public RowSource {
public:
    /// `monitor` must outlive it.
    Rows(TableScan scan, const Monitor& monitor);

    const TableScan& scan() const { return m_scan; }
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

    TableScan m_scan;
    std::vector<Column> m_features;
    const Monitor& m_monitor;
    /// The last few megabytes that were read by column, since other columns tend to follow.
    std::map<const Piece*, std::unique_ptr<SplitPiece>> m_kept;
};

} // namespace lloydscope::csv

namespace lloydscope {

/// The cells of a table in text as they were typed, for giving them back. Everything here throws
/// Cancelled or Error.
class TypedRows {
public:
    /// `isValue` is false for text, and true for a number or what stands for a missing one.
    using CellSink = std::function<void(std::string_view text, bool isValue)>;

    /// Whether all of a source's files are text, and its rows are just their lines.
    static bool suits(const SourceInfo& source);

    /// Both must outlive it.
    TypedRows(const SourceInfo& source, const Monitor& monitor);
    ~TypedRows();

    /// Of several files, the columns that all have, in the order of the first.
    const std::vector<std::string>& header() const { return m_header; }
    /// Gives the cells of the row after that of the last call.
    void next(const CellSink& take);

private:
    struct File;

    const SourceInfo& m_source;
    const Monitor& m_monitor;
    std::vector<std::string> m_header;
    /// What each column is known by in any of the files: its name, and its place.
    std::vector<std::pair<std::string, std::string>> m_keys;
    std::unique_ptr<File> m_file;
    std::size_t m_filesOpened = 0;
};

} // namespace lloydscope
