#pragma once

#include <malloc.h>
#include <unistd.h>

#include <fstream>

namespace lloydscope::test {

/// What this process has in memory, once the allocator has given back what is free.
inline double residentBytes() {
    malloc_trim(0);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * double(sysconf(_SC_PAGESIZE));
}

} // namespace lloydscope::test
