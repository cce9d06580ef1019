#pragma once

#include <QJsonObject>
#include <QProcess>

#include <string>
#include <vector>

namespace lloydscope::test {

/// lloydscope-cli, as a user starts it.
class CliProcess {
public:
    /// `inChild` runs just before the program, to set limits or redirect its output.
    explicit CliProcess(const std::vector<std::string>& arguments,
                        const std::function<void()>& inChild = {});

    /// Waits until standard error holds `words`; false if the program ends first.
    bool waitFor(const QString& words);
    void send(int signal) const;

    // These wait for the end.

    /// -1 after a crash.
    int status();
    QString output();
    QString errors();
    QJsonObject json();

private:
    QProcess m_process;
    QByteArray m_output;
    QByteArray m_errors;
};

} // namespace lloydscope::test
