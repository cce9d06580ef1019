#pragma once

#include "core/prepare/Kernels.h"

#include <algorithm>
#include <memory>
#include <new>

namespace lloydscope::prepare {

/// A table for the kernels: rows of whole cache lines, filled with zeros.
class Panel {
public:
    Panel(std::int64_t rows, int columns)
        : m_lanes(wholeLanes(columns)),
          m_values(static_cast<double*>(::operator new(rows * m_lanes * sizeof(double), line))) {
        std::fill_n(m_values.get(), rows * m_lanes, 0.0);
    }

    int lanes() const { return m_lanes; }
    double* row(std::int64_t index) { return m_values.get() + index * m_lanes; }
    const double* row(std::int64_t index) const { return m_values.get() + index * m_lanes; }

private:
    static constexpr auto line = std::align_val_t(laneGroup * sizeof(double));
    struct Free {
        void operator()(double* values) const { ::operator delete(values, line); }
    };

    int m_lanes;
    std::unique_ptr<double, Free> m_values;
};

} // namespace lloydscope::prepare
