#include "app/jobs/RunCommand.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/run/Command.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

/// `stem`.h5, unless a line may have to read rows from a file of that name.
std::string outputName(const RunList& list, std::string stem) {
    const auto lendsRows = [&stem](const KeptRun& run) {
        return run.within() && std::filesystem::path(run.runFile).filename() == stem + ".h5";
    };
    while (std::ranges::any_of(list.all(), lendsRows))
        stem += "-again";
    return stem + ".h5";
}

std::string commandWriting(const RunList& list, const KeptRun& run, const std::string& output) {
    CommandFiles files{.output = output};
    std::string before;
    const KeptRun* parent = list.find(run.within().parent);
    if (parent && run.within().cluster >= 0) {
        files.parent = outputName(list, formatText("parent-{}", parent->number));
        try {
            before = commandWriting(list, *parent, files.parent) + " && ";
        } catch (const Error&) {
            files.parent.clear();
        }
    }
    // Any run file of the same rows names them.
    for (const KeptRun& other : list.all()) {
        if (!other.runFile.empty() && run.within() && other.within() == run.within())
            files.rows = other.runFile;
    }
    DatasetInfo info = run.data->info;
    info.recipe = spelledOut(info.recipe, info.source,
                             run.data->source ? &run.data->source->overview : nullptr);
    return before + commandFor(info, *run.finished.run, files);
}

} // namespace

std::string commandFor(const RunList& list, const KeptRun& run) {
    return commandWriting(list, run, outputName(list, "run"));
}

} // namespace lloydscope
