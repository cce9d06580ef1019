#pragma once

#include "core/data/SourceInfo.h"

#include <functional>
#include <string>
#include <string_view>

namespace lloydscope {

/// Throws Error, naming the cause, if `target` cannot be written, is one of the files of `source`,
/// or is an HDF5 file that Lloydscope did not write. Lets a program refuse before long work.
void checkWritable(const std::string& target, const SourceAddress& source);

/// Throws Error if `target` is a workspace, or of so new a format that it may be one. For a program
/// that replaces files without asking.
void checkIsNoWorkspace(const std::string& target);

/// Removes what a process left behind that was killed while it wrote `target`, as the next write
/// of that would.
void removeLeftovers(const std::string& target);

/// Appends bytes to a file. Throws Error, for a full disk say.
using ByteSink = std::function<void(std::string_view bytes)>;

/// Has `write` fill a temporary file beside `target`, then renames that into place. If anything
/// throws, an existing target is untouched and no temporary file remains. A target keeps its
/// permissions, and a symbolic link keeps pointing to it.
void writeAtomically(
    const std::string& target, const SourceAddress& source,
    const std::function<void(const std::string& temporary, const ByteSink& append)>& write);

/// writeAtomically for a writer that produces the file's bytes in order.
void streamAtomically(const std::string& target, const SourceAddress& source,
                      const std::function<void(const ByteSink& append)>& write);

/// Throws the Error that explains an errno of writing `target`.
[[noreturn]] void refuseToWrite(const std::string& target, int code);

} // namespace lloydscope
