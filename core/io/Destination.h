#pragma once

#include "core/data/ClusterNames.h"
#include "core/data/FileStamp.h"
#include "core/data/SourceInfo.h"

#include <functional>

namespace lloydscope {

/// That checkWritable() has had no objection, and what had the name then.
struct Clearance {
    std::optional<FileStamp> stamp;
};

/// What a file is made from, and what it may take the place of. docs/exports.md has the rules.
struct WriteRules {
    /// None of their files is replaced, and nobody may read the new file who may not read those.
    std::vector<SourceAddress> inputs = {};
    /// Run files that it is made from and may replace. They limit its readers too.
    std::vector<std::string> earlierFiles = {};
    /// Replaces any file but an input.
    bool force = false;
    /// The file holds names that were typed for it, so it will take `force` to replace it.
    bool isNamedByUser = false;
    /// With it, a file that has come in the way since does not cost the result: that is written
    /// under another name, which the Error gives.
    std::optional<Clearance> clearance = {};
};

/// A file to write, or a pipe or a device.
struct Destination {
    std::string file;
    WriteRules rules = {};
    /// Those that it will hold. A run file with just these loses nothing by being replaced.
    ClusterNames names = {};
    /// It is of a run that was interrupted, or is still under way.
    bool isUnfinished = false;
    /// Whether a file has the header or the shape that this one will have. It is asked only on a
    /// file system without extended attributes.
    std::function<bool(const std::string& file)> hasSameShape = {};
};

} // namespace lloydscope
