#include "tests/app/cli/CliProcess.h"

#include <QCoreApplication>
#include <QJsonDocument>

#include <csignal>

namespace lloydscope::test {

constexpr int patience = 120'000;

CliProcess::CliProcess(const std::vector<std::string>& arguments,
                       const std::function<void()>& inChild) {
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);
    if (inChild)
        m_process.setChildProcessModifier(inChild);
    m_process.start(QCoreApplication::applicationDirPath() + "/lloydscope-cli", words);
    m_process.setReadChannel(QProcess::StandardError);
}

bool CliProcess::waitFor(const QString& words) {
    while (!m_errors.contains(words.toUtf8())) {
        if (!m_process.waitForReadyRead(patience))
            return false;
        m_errors += m_process.readAllStandardError();
    }
    return true;
}

void CliProcess::send(int signal) const {
    if (const auto id = pid_t(m_process.processId()); id > 0)
        kill(id, signal);
}

int CliProcess::status() {
    m_process.waitForFinished(patience);
    m_output += m_process.readAllStandardOutput();
    m_errors += m_process.readAllStandardError();
    const bool ended = m_process.state() == QProcess::NotRunning &&
                       m_process.error() != QProcess::FailedToStart &&
                       m_process.exitStatus() == QProcess::NormalExit;
    return ended ? m_process.exitCode() : -1;
}

QString CliProcess::output() {
    status();
    return m_output;
}

QString CliProcess::errors() {
    status();
    return m_errors;
}

QJsonObject CliProcess::json() {
    status();
    return QJsonDocument::fromJson(m_output).object();
}

} // namespace lloydscope::test
