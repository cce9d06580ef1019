#pragma once

#include "core/base/Monitor.h"
#include "core/kmeans/Run.h"

#include <lloydscope/KMeans.h>

namespace lloydscope::api {

/// Spells the hints in a message as KMeans::set() takes them.
std::string withOptionNames(std::string_view message);

/// Sets an entry of optionTable(). Throws KMeansError for a bad value, and for a name that is not
/// among those `allowed`.
void setOption(Options& options, std::string_view name, std::string_view value,
               std::span<const std::string_view> allowed);

using Work = std::function<void(Monitor&, const IterationListener&)>;

/// Does `work` on a thread of its own, while this one tells `callback`, unless that is empty. So
/// the caller's current GPU stays as it is, and its floating-point mode changes no result. Throws
/// what `callback` throws, and the failures of `work` as KMeansError.
void supervise(const Work& work, const KMeans::ProgressCallback& callback);

} // namespace lloydscope::api
