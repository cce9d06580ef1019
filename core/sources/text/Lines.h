#pragma once

#include "core/sources/text/TextFile.h"

// The lines of a text file. Everything here throws Error.
namespace lloydscope::csv {

/// Whole lines or records, as many as one thread parses at a time.
struct Piece {
    std::int64_t begin = 0; ///< Bytes.
    std::int64_t end = 0;
    std::int64_t firstLine = 0;
    std::int64_t firstRow = 0;
    std::int64_t rows = 0;
    bool isLast = false;
};

/// The whole lines within `bytes` from `begin` on, and at least one unless the file ends there.
/// `line` is the number of the first, for messages.
std::string wholeLines(TextFile& file, std::int64_t begin, std::int64_t bytes, std::int64_t line);

/// Takes the first line and its line feed off `text`, and returns the line.
std::string_view takeLine(std::string_view& text);

/// A text file line by line, a few megabytes at a time.
class LineWalk {
public:
    explicit LineWalk(const std::string& name, const std::string& encoding = {})
        : m_file(name, encoding), m_end(m_file.start()) {}
    LineWalk(const LineWalk&) = delete;
    LineWalk& operator=(const LineWalk&) = delete;

    /// Without its line end, and valid until the next call. None after the last.
    std::optional<std::string_view> next();
    /// The number of the line that next() has given.
    std::int64_t line() const { return m_line; }
    /// The byte at which the next line begins.
    std::int64_t position() const { return m_end - std::ssize(m_rest); }
    const TextFile& file() const { return m_file; }

private:
    TextFile m_file;
    std::int64_t m_end;
    std::string m_text;
    std::string_view m_rest; ///< Of `m_text`.
    std::int64_t m_line = 0;
};

} // namespace lloydscope::csv
