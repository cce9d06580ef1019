#pragma once

#include "core/data/Monitor.h"
#include "core/io/Destination.h"

#include <string_view>

namespace lloydscope {

/// Whether the name is that of a pipe, a device or an open descriptor such as /dev/stdout. Those
/// are written into, and not replaced.
bool isStream(const std::string& file);

/// Lets a program refuse before long work. Throws Cancelled, or Error, naming the cause, if the
/// destination cannot be written or may not be replaced.
Clearance checkWritable(const Destination& destination, const Monitor& monitor);

/// "run.h5" becomes "run.WORD.h5" or else "run.WORD-2.h5" and so on: the first that `isFree`.
std::string nameBeside(const std::string& file, std::string_view word,
                       const std::function<bool(const std::string&)>& isFree);

/// Removes what a process left behind that was killed while it wrote `target`, as the next write
/// of that would.
void removeLeftovers(const std::string& target);

/// Appends bytes to a file. Throws Cancelled, or Error for a full disk say.
using ByteSink = std::function<void(std::string_view bytes)>;

/// Has `write` fill a temporary file beside the destination, then renames that into place. If
/// `write` throws, an existing file is untouched and no temporary file remains. A symbolic link
/// keeps pointing to the file. A stream gets a copy of the finished file.
void writeAtomically(
    const Destination& destination, const Monitor& monitor,
    const std::function<void(const std::string& temporary, const ByteSink& append)>& write);

/// writeAtomically for a writer that produces the file's bytes in order. A stream gets them as they
/// come.
void streamAtomically(const Destination& destination, const Monitor& monitor,
                      const std::function<void(const ByteSink& append)>& write);

/// Throws the Error that explains an errno of writing `target`.
[[noreturn]] void refuseToWrite(const std::string& target, int code);

} // namespace lloydscope
