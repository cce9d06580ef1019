#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"

namespace lloydscope::stacking {

/// The matrices of an address's files, called parts, with their rows numbered through. Only a few
/// files are open at a time. For one thread at a time; throws Cancelled or Error.
class FileStack {
public:
    /// Each is given a part, the first row within it, and how many.
    using PartWork = std::function<void(std::size_t, std::int64_t, std::int64_t)>;
    using PartReader = std::function<Annotation(std::size_t, std::int64_t, std::int64_t)>;

    /// `monitor` must outlive it.
    FileStack(const SourceAddress& address, const Monitor& monitor);
    FileStack(const FileStack&) = delete;
    FileStack& operator=(const FileStack&) = delete;

    /// Only the first keeps its column names.
    const std::vector<SourceInfo>& parts() const { return m_parts; }
    /// All parts as one matrix, without annotations.
    const SourceInfo& whole() const { return m_whole; }
    /// See matchColumns.
    const std::vector<int>& columnOrder(std::size_t part) const { return m_orders[part]; }

    // As a RowSource answers them.
    bool isExactInFloat() const { return m_isExact; }
    std::int64_t blockRows() const { return m_open[0]->blockRows(); }
    std::optional<std::int64_t> storedValues() const {
        return m_isSparse ? std::optional(m_storedValues) : std::nullopt;
    }

    /// As RowSource::keepFill(), for all parts.
    void keepFill();

    /// Valid until the next call, which may close its file.
    RowSource& sourceOf(std::size_t part);
    /// Calls `use` for each part that holds some of the rows.
    void forEachPart(std::int64_t first, std::int64_t count, const PartWork& use) const;
    /// Joins what `reader` gives for those parts.
    Annotation gather(std::int64_t first, std::int64_t count, const PartReader& reader) const;

private:
    void addFile(const SourceAddress& address);

    const Monitor& m_monitor;
    std::vector<SourceInfo> m_parts;
    SourceInfo m_whole;
    std::vector<std::vector<int>> m_orders;
    std::vector<std::int64_t> m_ends;
    std::vector<std::unique_ptr<RowSource>> m_open;
    std::size_t m_lastOpened = 0;
    bool m_isExact = true;
    bool m_isSparse = false;
    std::int64_t m_storedValues = 0;
};

} // namespace lloydscope::stacking
