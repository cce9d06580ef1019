#pragma once

#include "core/data/Monitor.h"
#include "core/io/Destination.h"

#include <memory>
#include <string_view>

struct XXH3_state_s;

// Knowing a file again that Lloydscope wrote, by a hash of its bytes in an extended attribute.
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
bool readInPieces(const std::string& file, const Monitor& monitor,
                  const std::function<void(std::string_view bytes)>& take);

/// The first MiB of a file, or as much of it as can be read.
std::string startOfFile(const std::string& file);

/// Gives an open file the attribute. False if its file system keeps none.
bool markAsOwn(int descriptor, const FileHash& hash, const Destination& destination);

/// Why the existing file of that name would be a loss, as a clause; else empty. `keepsMarks` is
/// whether markAsOwn() works in its folder. Throws Cancelled.
std::string lossByReplacing(const Destination& destination, bool keepsMarks,
                            const Monitor& monitor);

/// Whether the file is there and holds anything, unless that is known to be an unfinished run.
bool mayHoldFinishedResult(const std::string& file);

} // namespace lloydscope
