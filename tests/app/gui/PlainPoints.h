#pragma once

#include "core/raster/Placement.h"

#include <QWidget>

#include <functional>

namespace lloydscope::test {

/// Covers `parent` with the points in one colour for each label, as VTK draws them by itself: one
/// pixel each, without shading or marks. `use` gets a function that turns them by a few degrees.
void withPlainPoints(QWidget& parent, const Placement& placement,
                     std::span<const std::int32_t> labels,
                     const std::function<void(const std::function<void()>& turn)>& use);

} // namespace lloydscope::test
