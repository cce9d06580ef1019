#pragma once

#include "core/data/Dataset.h"
#include "core/kmeans/Run.h"

// Spells things as lloydscope-cli takes them, quoted for a POSIX shell.
namespace lloydscope {

/// The parts of a recipe that differ from the default.
std::string flagsOf(const Recipe& recipe);

/// The line that makes the same run and writes it to run.h5. Throws Error, with the reason, for a
/// run that no line makes.
std::string commandFor(const DatasetInfo& dataset, const Run& run);

} // namespace lloydscope
