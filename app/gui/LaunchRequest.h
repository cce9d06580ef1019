#pragma once

#include "app/jobs/OpenRequest.h"

#include <QStringList>

#include <optional>

namespace lloydscope {

/// What the command line asks of the window. Text that was not given is empty.
struct LaunchRequest {
    std::optional<OpenRequest> open;
    std::optional<int> k;
    bool run = false;
    bool preview = false;
    std::optional<int> iteration;
    QString screenshot;
    bool force = false;
    /// The answer to --help or --version, to be printed in place of opening a window.
    QString reply;
};

/// `arguments` start with the program's name. Needs no application object, and so no display.
/// Throws Error for bad usage.
LaunchRequest parseLaunchRequest(const QStringList& arguments);

} // namespace lloydscope
