#pragma once

#include "core/data/SourceInfo.h"

#include <array>

namespace lloydscope::prepare {

/// Notices when a source's files are written to, replaced or removed.
class SourceWatch {
public:
    explicit SourceWatch(const SourceAddress& source);

    /// Throws Error if that has happened since the watch was made.
    void confirm() const;

private:
    /// Inode, size and the time of the last write; zeros for a file that is not there.
    using Stamp = std::array<std::int64_t, 4>;
    static Stamp stampOf(const std::string& file);

    std::vector<std::pair<std::string, Stamp>> m_files;
};

} // namespace lloydscope::prepare
