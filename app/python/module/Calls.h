#pragma once

#include "app/python/module/Arrays.h"
#include "core/base/Monitor.h"
#include "core/kmeans/Options.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

// What all calls from Python share.
namespace lloydscope::python {

/// Entries of one of the core's tables, by their names on the command line.
using Settings = std::map<std::string, std::string>;

/// Throws Error for a name or a value that optionTable() does not have.
Options optionsFrom(const Settings& settings);

/// A message with its hints as keywords.
std::string withKeywords(std::string_view message);
std::vector<std::string> withKeywords(std::vector<std::string> messages);

/// Does `work` without the GIL, on a thread of its own. Meanwhile this thread runs Python's signal
/// handlers, and calls `progress(phase, fraction)` unless that is None. If either raises, the work
/// is abandoned. Work that `isBrief` and needs no GPU is spared the thread.
void perform(nb::handle progress, const std::function<void(Monitor&)>& work, bool isBrief = false);

/// The same for work that returns something.
template <typename Work>
auto compute(nb::handle progress, const Work& work, bool isBrief = false) {
    using Outcome = std::invoke_result_t<Work, Monitor&>;
    std::unique_ptr<Outcome> outcome;
    perform(
        progress, [&](Monitor& monitor) { outcome = std::make_unique<Outcome>(work(monitor)); },
        isBrief);
    return std::move(*outcome);
}

void bindSources(nb::module_& module);
void bindRows(nb::module_& module);
void bindRuns(nb::module_& module);

} // namespace lloydscope::python
