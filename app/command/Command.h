#pragma once

#include "core/kmeans/Run.h"
#include "core/matrix/Dataset.h"

// Spells things as lloydscope-cli takes them, quoted for a POSIX shell.
namespace lloydscope {

/// A message with its hints as flags.
std::string withFlags(std::string_view message);

/// The parts of a recipe that differ from the default.
std::string flagsOf(const Recipe& recipe);

/// The files that a command reads and writes beside its source.
struct CommandFiles {
    /// For a recipe's `within`, one of these: the run file whose cluster the rows are, or a run
    /// file that has the same rows.
    std::string parent = {};
    std::string rows = {};
    std::string output = "run.h5";
};

/// The line that makes the same run. Throws Error, with the reason, for a run that no line makes.
std::string commandFor(const DatasetInfo& dataset, const Run& run, const CommandFiles& files = {});

} // namespace lloydscope
