#pragma once

#include "core/base/Monitor.h"
#include "core/store/AtomicFile.h"

#include <memory>
#include <string_view>

struct XXH3_state_s;

// Lloydscope marks each file that it writes with a hash of its bytes, in an extended attribute. The
// mark tells later whether the file may be replaced without loss.
namespace lloydscope {

/// XXH3's 128-bit hash of bytes that come in pieces.
class FileHash {
public:
    FileHash();

    void add(std::string_view bytes);
    /// "xxh3-128:" and 32 hex digits.
    std::string text() const;

private:
    std::shared_ptr<XXH3_state_s> m_state;
};

/// Hands a file's bytes over in order. False if they cannot all be read. Throws Cancelled.
bool readInPieces(const std::string& file, const Monitor& monitor, const ByteSink& take);

/// The first MiB of a file, or as much of it as can be read.
std::string startOfFile(const std::string& file);

/// Marks an open file. False if its file system has no extended attributes.
bool markAsOwn(int descriptor, const FileHash& hash, const Destination& destination);

/// Why the existing file of that name would be a loss, as a clause; else empty. `keepsMarks` is
/// whether markAsOwn() works in its folder. Throws Cancelled.
std::string lossByReplacing(const Destination& destination, bool keepsMarks,
                            const Monitor& monitor);

/// False for a file that is absent, empty, or known to hold an unfinished run.
bool mayHoldFinishedResult(const std::string& file);

} // namespace lloydscope
