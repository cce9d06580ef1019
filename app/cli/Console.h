#pragma once

#include "core/base/Monitor.h"

#include <string>

namespace lloydscope::cli {

/// `text` with control characters and broken UTF-8 spelled as \xNN, so that a name from a file
/// cannot steer the terminal.
std::string printable(std::string_view text);

/// Writes to standard output or, if the command's `outputFile` has gone there, to standard error.
/// Throws Error if that fails, unless its reader has merely left.
void printResult(std::string_view text, const std::string& outputFile = {});

/// Standard error: whole lines and, on a terminal, a progress bar below them. For any thread.
class Console {
public:
    /// A silent one prints nothing.
    explicit Console(bool isSilent = false);
    ~Console() { hideProgress(); }

    /// Prints the text as one printable line.
    void printLine(std::string_view text);
    void showProgress(Phase phase, double fraction);
    void hideProgress();

private:
    void eraseBar();

    std::mutex m_mutex;
    bool m_isSilent;
    bool m_isTerminal;
    bool m_barIsShown = false;
    Phase m_phase = Phase::Reading;
    Stopwatch m_sinceDrawn;
};

} // namespace lloydscope::cli
