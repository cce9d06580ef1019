#pragma once

#include "core/prepare/Kernels.h"

#include <algorithm>
#include <memory>
#include <new>

namespace lloydscope::prepare {

/// A table for the kernels: rows of whole cache lines, filled with zeros.
template <typename T>
class PanelOf {
public:
    PanelOf(std::int64_t rows, int columns)
        : m_lanes(wholeLanes<T>(columns)),
          m_values(static_cast<T*>(::operator new(rows * m_lanes * sizeof(T), line))) {
        std::fill_n(m_values.get(), rows * m_lanes, T(0));
    }

    int lanes() const { return m_lanes; }
    T* row(std::int64_t index) { return m_values.get() + index * m_lanes; }
    const T* row(std::int64_t index) const { return m_values.get() + index * m_lanes; }

private:
    static constexpr auto line = std::align_val_t(lineBytes);
    struct Free {
        void operator()(T* values) const { ::operator delete(values, line); }
    };

    int m_lanes;
    std::unique_ptr<T, Free> m_values;
};

using Panel = PanelOf<double>;

} // namespace lloydscope::prepare
