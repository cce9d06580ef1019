#pragma once

#include <functional>
#include <string>

namespace lloydscope {

/// Throws Error, naming the cause, if `target` cannot be written or is the file `source`.
/// Lets a program refuse before long work. `source` may be empty.
void checkWritable(const std::string& target, const std::string& source);

/// Has `write` fill a temporary file beside `target`, then renames that into place. If anything
/// throws, an existing target is untouched and no temporary file remains.
void writeAtomically(const std::string& target, const std::string& source,
                     const std::function<void(const std::string& temporary)>& write);

} // namespace lloydscope
