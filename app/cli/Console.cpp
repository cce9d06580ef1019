#include "app/cli/Console.h"

#include "app/command/Command.h"
#include "core/base/Error.h"
#include "core/base/Text.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>

namespace lloydscope::cli {
namespace {

/// The bytes of the character that starts `text`; 0 for a control character or broken UTF-8.
std::size_t printableLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    const std::size_t length = std::countl_one(lead);
    if (length < 2 || length > 4 || length > text.size())
        return 0;
    std::uint32_t code = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (next & 0x3f);
    }
    constexpr std::uint32_t least[] = {0xa0, 0x800, 0x10000};
    const bool isCharacter = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    const bool reordersText =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= least[length - 2] && isCharacter && !reordersText ? length : 0;
}

bool canDrawBar() {
    const char* terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

int terminalWidth() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const std::size_t length = printableLength(text);
        if (length > 0)
            shown += text.substr(0, length);
        else
            shown += formatText("\\x{:02x}", static_cast<unsigned char>(text[0]));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown;
}

void printResult(std::string_view text, const std::string& outputFile) {
    // A terminal and /dev/null take both.
    struct stat output{};
    struct stat standard{};
    const bool isTaken = stat(outputFile.c_str(), &output) == 0 && !S_ISCHR(output.st_mode) &&
                         fstat(STDOUT_FILENO, &standard) == 0 && output.st_dev == standard.st_dev &&
                         output.st_ino == standard.st_ino;
    std::FILE* stream = isTaken ? stderr : stdout;
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
    if (const int code = errno; !written && code != EPIPE) {
        throw Error("Cannot write to standard output: " + std::generic_category().message(code) +
                    '.');
    }
}

Console::Console(bool isSilent) : m_isSilent(isSilent), m_isTerminal(!isSilent && canDrawBar()) {}

void Console::printLine(std::string_view text) {
    if (m_isSilent)
        return;
    const std::scoped_lock lock(m_mutex);
    eraseBar();
    std::fputs((printable(withFlags(text)) + '\n').c_str(), stderr);
}

void Console::showProgress(Phase phase, double fraction) {
    if (!m_isTerminal)
        return;
    const std::scoped_lock lock(m_mutex);
    if (phase == m_phase && m_sinceDrawn.seconds() < 0.1)
        return;
    m_phase = phase;
    m_sinceDrawn.lap();
    fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
    const int width = std::clamp(terminalWidth() - 21, 1, 40);
    const std::string bar =
        formatText("\r{:<10} [{:<{}}] {:3.0f} %\x1b[K", phaseName(phase),
                   std::string(int(fraction * width), '#'), width, 100 * fraction);
    std::fputs(bar.c_str(), stderr);
    m_barIsShown = true;
}

void Console::hideProgress() {
    const std::scoped_lock lock(m_mutex);
    eraseBar();
}

void Console::eraseBar() {
    if (m_barIsShown)
        std::fputs("\r\x1b[K", stderr);
    m_barIsShown = false;
}

} // namespace lloydscope::cli
