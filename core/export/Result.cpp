#include "core/export/Result.h"

#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/io/runfile/Workspace.h"

#include <algorithm>

namespace lloydscope {
namespace {

ListedRun pickRun(const std::string& file, const ListedRun& main, const std::string& name,
                  Monitor& monitor) {
    const std::optional<Workspace> workspace = readWorkspace(file, main, monitor);
    if (!workspace)
        throw Error(file + " holds one run and no workspace. Leave --run out.");
    const std::vector<ListedRun>& runs = workspace->runs;
    auto found = std::ranges::find(runs, name, &ListedRun::name);
    if (found == runs.end()) {
        found = std::ranges::find(runs, name,
                                  [](const ListedRun& run) { return std::to_string(run.number); });
    }
    if (found != runs.end())
        return *found;
    std::vector<std::string> names(runs.size());
    std::ranges::transform(runs, names.begin(),
                           [](const ListedRun& run) { return '\'' + run.name + '\''; });
    throw Error(file + " has no run '" + name + "'. It has " + formatList(names, 30) + '.');
}

} // namespace

Result readResult(const std::string& runFile, Monitor& monitor, const std::string& name) {
    ListedRun saved = asListed(readRunFile(runFile, monitor));
    if (!name.empty())
        saved = pickRun(runFile, saved, name, monitor);
    Result result{.info = *saved.dataset,
                  .run = saved.run,
                  .shown = {},
                  .cloud = saved.preview,
                  .details = saved.details,
                  .names = saved.names};
    lookBeside(runFile, result.info.source);
    if (saved.shownIteration == saved.run->last.iteration)
        result.shown = saved.run->last;
    else
        seek(result.shown, saved.run->history, saved.shownIteration);
    return result;
}

void readSourceAs(Result& result, const ReadOptions& given, const Monitor& monitor) {
    readSourceAs(result.info, given, monitor);
    result.details = decodedAs(given, result.details);
}

} // namespace lloydscope
