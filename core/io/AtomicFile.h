#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace lloydscope {

/// Throws Error, naming the cause, if `target` cannot be written, is the file `source`, or is any
/// HDF5 file but a run file. Lets a program refuse before long work. `source` may be empty.
void checkWritable(const std::string& target, const std::string& source);

/// Has `write` fill a temporary file beside `target`, then renames that into place. If anything
/// throws, an existing target is untouched and no temporary file remains. A target keeps its
/// permissions, and a symbolic link keeps pointing to it.
void writeAtomically(const std::string& target, const std::string& source,
                     const std::function<void(const std::string& temporary)>& write);

/// Appends bytes to a file. Throws Error, for a full disk say.
using ByteSink = std::function<void(std::string_view bytes)>;

/// writeAtomically for a writer that produces the file's bytes in order.
void streamAtomically(const std::string& target, const std::string& source,
                      const std::function<void(const ByteSink& append)>& write);

} // namespace lloydscope
