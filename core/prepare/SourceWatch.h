#pragma once

#include "core/data/FileStamp.h"
#include "core/data/SourceInfo.h"

namespace lloydscope::prepare {

/// Notices when a source's files are written to, replaced or removed.
class SourceWatch {
public:
    explicit SourceWatch(const SourceAddress& source);

    /// Throws Error if that has happened since the watch was made.
    void confirm() const;

private:
    std::vector<std::pair<std::string, std::optional<FileStamp>>> m_files;
};

} // namespace lloydscope::prepare
