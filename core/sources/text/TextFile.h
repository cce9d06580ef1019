#pragma once

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/SourceWatch.h"
#include "core/sources/Unpacking.h"
#include "core/sources/text/Encoding.h"

#include <cstdio>

namespace lloydscope::csv {

/// A file's text as UTF-8, read by byte range. Compressed text is unpacked, and any other encoding
/// decoded, as far as it is needed, into nameless temporary files. Everything here throws Error.
class TextFile {
public:
    static constexpr std::int64_t mostLineBytes = 32'000'000;

    /// A byte-order mark outweighs `encoding`, which is empty for UTF-8.
    TextFile(std::string name, std::string encoding);

    /// The first byte after the byte-order mark.
    std::int64_t start() const { return m_start; }
    /// Makes the text up to `end` readable. Returns `end`, or the text's length if that is less.
    std::int64_t reach(std::int64_t end);
    /// About how much of the file lies before this byte of the text, from 0 to 1.
    double shareBefore(std::int64_t end) const;
    /// Of what has been reached, from any thread. Only text() checks that it is UTF-8.
    std::string bytes(std::int64_t begin, std::int64_t end) const {
        return m_decoder ? read(m_copy, begin, end) : stored(begin, end);
    }
    std::string text(std::int64_t begin, std::int64_t end) const;

    void requireUnchanged() const;
    /// `reason` is the cause as a phrase with its full stop, then the remedy.
    template <typename... Values>
    [[noreturn]] void refuse(std::format_string<Values...> reason, Values&&... values) const {
        throw Error("Cannot read " + m_name +
                    " as a table: " + formatText(reason, std::forward<Values>(values)...));
    }
    [[noreturn]] void refuseWithoutNumbers() const;
    [[noreturn]] void refuseLongLine(std::int64_t line) const;
    /// Throws EncodingError for the line that this byte of the text is in.
    [[noreturn]] void refuseEncoding(std::int64_t at) const;

private:
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

    std::string read(const File& file, std::int64_t begin, std::int64_t end) const;
    /// These two are for the file's bytes, unpacked but not decoded.
    std::int64_t reachStored(std::int64_t end);
    std::string stored(std::int64_t begin, std::int64_t end) const;

    std::string m_name;
    std::string m_encoding;
    bool m_hasMark = false;
    File m_file;
    File m_copy;
    std::unique_ptr<Unpacked> m_unpacked;
    std::optional<Decoder> m_decoder;
    FileStamp m_stamp;
    std::int64_t m_start = 0;
    std::int64_t m_decoded = 0; ///< How many stored bytes the decoder has taken.
    std::int64_t m_length = 0;  ///< How many it has given.
};

} // namespace lloydscope::csv
