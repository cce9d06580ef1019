#pragma once

#include "core/data/RowSource.h"

namespace lloydscope {

/// A second base for a source whose read() may be open to several threads at once. Each thread can
/// then work on the rows that it has read while they are still in its cache.
class ConcurrentReading {
public:
    virtual ~ConcurrentReading() = default;
    virtual bool isConcurrent() const = 0;
};

inline bool readsConcurrently(const RowSource& source) {
    const auto* reading = dynamic_cast<const ConcurrentReading*>(&source);
    return reading != nullptr && reading->isConcurrent();
}

} // namespace lloydscope
