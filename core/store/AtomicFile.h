#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/ClusterNames.h"
#include "core/matrix/SourceInfo.h"
#include "core/matrix/SourceWatch.h"

#include <functional>
#include <string_view>

namespace lloydscope {

/// Says that checkWritable() had no objection, and which file had the name then.
struct Clearance {
    std::optional<FileStamp> stamp;
};

/// What a file is made from, and what it may take the place of. docs/exports.md has the rules.
struct WriteRules {
    /// No file of these sources is replaced, and only those who may read them may read the new one.
    std::vector<SourceAddress> inputs = {};
    /// Run files that the new file is made from and may replace. They limit its readers too.
    std::vector<std::string> earlierFiles = {};
    /// Replaces any file but an input.
    bool force = false;
    /// The file holds names that were typed for it, so it will take `force` to replace it.
    bool isNamedByUser = false;
    /// From an earlier check. If another file has taken the name since, the result is still
    /// written, under another name that the Error gives.
    std::optional<Clearance> clearance = {};
};

/// A file to write, or a pipe or a device.
struct Destination {
    std::string file;
    WriteRules rules = {};
    /// The cluster names in the new file. A run file with the same names may be replaced.
    ClusterNames names = {};
    /// The run was interrupted, or is still under way.
    bool isUnfinished = false;
    /// Whether a file has the header or the shape that this one will have. It is asked only on a
    /// file system without extended attributes.
    std::function<bool(const std::string& file)> hasSameShape = {};
};

/// Whether the name is that of a pipe, a device or an open descriptor such as /dev/stdout. Those
/// are written into, and not replaced.
bool isStream(const std::string& file);

/// Lets a program refuse before long work. Throws Cancelled, or Error, naming the cause, if the
/// destination cannot be written or may not be replaced.
Clearance checkWritable(const Destination& destination, const Monitor& monitor);

/// "run.h5" becomes "run.WORD.h5" or else "run.WORD-2.h5" and so on: the first that `isFree`.
std::string nameBeside(const std::string& file, std::string_view word,
                       const std::function<bool(const std::string&)>& isFree);

/// Removes the temporary file of a process that was killed while it wrote `target`.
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
