#pragma once

#include <sys/stat.h>

#include <optional>
#include <span>
#include <string>

namespace lloydscope {

/// Gives an open, new file the owner, group and mode of the file that it replaces, or else
/// `usualMode`, less whatever would let somebody read it who may not read all of `inputs`. If none
/// of those is there any more, only its owner may read it.
void setPermissions(int descriptor, const std::optional<struct stat>& replaced, mode_t usualMode,
                    std::span<const std::string> inputs);

} // namespace lloydscope
