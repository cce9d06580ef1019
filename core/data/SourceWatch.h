#pragma once

#include "core/data/FileStamp.h"
#include "core/data/SourceInfo.h"

namespace lloydscope {

/// Notices when a source's files are written to, replaced or removed.
class SourceWatch {
public:
    /// Of the files that the address names.
    explicit SourceWatch(const SourceAddress& source);
    explicit SourceWatch(const std::vector<std::string>& files);

    /// Throws Error if that has happened since the watch was made.
    void confirm() const;

private:
    std::vector<std::pair<std::string, std::optional<FileStamp>>> m_files;
};

} // namespace lloydscope
