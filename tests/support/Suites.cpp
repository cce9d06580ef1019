#include "tests/support/Suites.h"

#include <QProcess>
#include <QTest>

#include <map>

namespace lloydscope::test {
namespace {

auto& suites() {
    static std::map<QString, std::unique_ptr<QObject> (*)()> all;
    return all;
}

constexpr int skippedStatus = 77;
bool suiteSkipped = false;

} // namespace

bool registerSuite(const char* name, std::unique_ptr<QObject> (*make)()) noexcept {
    return suites().emplace(name, make).second;
}

void markSuiteSkipped() {
    suiteSkipped = true;
}

int runSuites(int argc, char** argv) {
    QStringList arguments(argv, argv + argc);
    if (arguments.size() > 1 && !arguments[1].startsWith('-')) {
        const auto suite = suites().find(arguments.takeAt(1));
        if (suite == suites().end()) {
            qCritical("This program has no suite named %s.", argv[1]);
            return 2;
        }
        if (QTest::qExec(suite->second().get(), arguments) != 0)
            return 1;
        return suiteSkipped ? skippedStatus : 0;
    }
    // A process each, because QTest runs nothing more once it has skipped a whole suite.
    const QString program = QCoreApplication::applicationFilePath();
    bool failed = false;
    for (const auto& [name, make] : suites()) {
        if (name.startsWith("Slow"))
            continue;
        const int status = QProcess::execute(program, QStringList(name) + arguments.mid(1));
        failed |= status != 0 && status != skippedStatus;
    }
    return failed ? 1 : 0;
}

} // namespace lloydscope::test
