#include "app/cli/ExportCommand.h"

#include "app/cli/InputRows.h"
#include "app/cli/Interrupts.h"
#include "core/data/Error.h"

#include <filesystem>

namespace lloydscope::cli {

ExportOutcome runExport(const ExportRunRequest& request, Console& console) {
    Monitor monitor([&](Phase phase, double fraction) { console.showProgress(phase, fraction); });
    const Interrupts interrupts(monitor, monitor);
    if (std::error_code absent;
        std::filesystem::equivalent(request.runFile, request.output.file, absent))
        throw Error(request.output.file + " is the run that is exported. Choose another name.");
    Result result = readResult(request.runFile, monitor, request.runName);
    ExportRequest output = request.output;
    output.rules.inputs.push_back({request.runFile, "/"});
    if (!request.sourceFile.empty()) {
        output.rules.inputs.push_back(result.info.source);
        moveSource(result.info.source, request.sourceFile);
    }
    readSourceAs(result, request.reading, monitor);
    if (!result.info.source.file.empty())
        result.open = openerWithin(request.memoryLimit);
    ExportOutcome outcome{request.output.file, formatOf(request.output, result.info.source).name,
                          exportResult(output, result, monitor)};
    console.hideProgress();
    console.warn(outcome.warnings);
    return outcome;
}

} // namespace lloydscope::cli
