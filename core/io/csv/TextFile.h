#pragma once

#include "core/data/FileStamp.h"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace lloydscope::csv {

/// A file of text, read by byte range from any thread. Everything here throws Error.
class TextFile {
public:
    static constexpr std::int64_t mostLineBytes = 32'000'000;

    explicit TextFile(std::string name);

    /// Whether its start has none of the control characters that binary files are full of.
    bool looksLikeText() const;
    /// The first byte after the byte-order mark.
    std::int64_t start() const { return m_start; }
    std::int64_t size() const { return m_stamp.size; }

    /// The bytes as they are stored.
    std::string bytes(std::int64_t begin, std::int64_t end) const;
    /// One byte per code unit, which is right for ASCII: enough to find lines and separators.
    std::string narrowed(std::int64_t begin, std::int64_t end) const;
    int unitBytes() const { return m_utf16 == nullptr ? 1 : 2; }
    /// UTF-8, for a range that cuts no letter.
    std::string text(std::int64_t begin, std::int64_t end) const;

    void requireUnchanged() const;
    /// `reason` is the cause as a phrase with its full stop, then the remedy.
    [[noreturn]] void refuse(const std::string& reason) const;

private:
    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    FileStamp stampNow() const;

    std::string m_name;
    std::unique_ptr<std::FILE, Closer> m_file;
    FileStamp m_stamp;
    std::int64_t m_start = 0;
    const char* m_utf16 = nullptr; ///< The encoding's name, if it is one of the two.
};

} // namespace lloydscope::csv
