#pragma once

#include "core/io/hdf5/Hdf5.h"

#include <optional>
#include <unordered_map>

// AnnData's dict 0.2.0 and dataframe 0.3.0 number their members, and list the names apart. Paths
// use those names, as AnnData's users do. Everything here throws Failure.
namespace lloydscope::hdf5 {

struct NumberedMembers {
    std::string list;               ///< The dataset of the names: "keys".
    std::string stem;               ///< "item_".
    std::vector<std::string> names; ///< Any texts, which need not suit a path.
    /// The first member of each name.
    std::unordered_map<std::string, std::size_t> numbers;

    std::string stored(std::size_t index) const { return stem + std::to_string(index); }
    /// The name in a path of a stored member: its own, if no earlier one has it and it has no
    /// slash.
    std::string shown(const std::string& member) const;
};

/// None for any other object.
std::optional<NumberedMembers> numberedMembers(hid_t group);

/// The link that a name in a path stands for.
std::string storedName(hid_t group, const std::string& name);

} // namespace lloydscope::hdf5
