#pragma once

#include "core/matrix/SourceInfo.h"

#include <cstdint>
#include <optional>
#include <string>

namespace lloydscope {

/// What changes when a file is written to or replaced.
struct FileStamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    /// The time of the last write.
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    bool operator==(const FileStamp&) const = default;
};

/// Of the file that has this name now. None if there is none; `errno` then says why.
std::optional<FileStamp> stampOf(const std::string& file);

/// Of an open file, whatever has become of its name.
std::optional<FileStamp> stampOf(int descriptor);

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
