#pragma once

#include "core/data/Monitor.h"
#include "core/data/SourceInfo.h"

#include <functional>
#include <memory>
#include <string_view>

namespace lloydscope {

/// The cells of a table in text as they were typed, for giving them back. Everything here throws
/// Cancelled or Error.
class TypedRows {
public:
    /// `isValue` is false for text, and true for a number or what stands for a missing one.
    using CellSink = std::function<void(std::string_view text, bool isValue)>;

    /// Whether all of a source's files are text, and its rows are their lines.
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
