#pragma once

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

} // namespace lloydscope
