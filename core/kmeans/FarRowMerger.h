#pragma once

#include "core/kmeans/Engine.h"

#include <mutex>

namespace lloydscope {

/// Finds the `count` farthest among rows that several threads offer, in any order.
class FarRowMerger {
public:
    explicit FarRowMerger(int count) : m_count(count) {}

    /// From any thread.
    void add(std::vector<FarRow> rows);
    /// In FarRow order. Call it once, after the last add().
    std::vector<FarRow> take();

private:
    int m_count;
    std::mutex m_mutex;
    std::vector<FarRow> m_rows;
};

} // namespace lloydscope
