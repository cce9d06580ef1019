#pragma once

#include "core/io/hdf5/Hdf5.h"

namespace lloydscope::hdf5 {

/// A name in a group.
struct Link {
    std::string name;
    /// Where the object's header lies in the group's file; HADDR_UNDEF for a soft or external link.
    haddr_t address = HADDR_UNDEF;

    bool isHard() const { return address != HADDR_UNDEF; }
};

/// Sorted by name. Throws Failure, as do the others.
std::vector<Link> linksOf(hid_t group);

haddr_t addressOf(hid_t object);

/// Spares the search for a name. `location` is anything in the same file.
Handle openAt(hid_t location, haddr_t address);

} // namespace lloydscope::hdf5
