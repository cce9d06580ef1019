#include "tests/support/Suites.h"

#include <QTest>

#include <map>

namespace lloydscope::test {
namespace {

auto& suites() {
    static std::map<QString, std::unique_ptr<QObject> (*)()> all;
    return all;
}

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
        return suiteSkipped ? 77 : 0;
    }
    bool failed = false;
    for (const auto& [name, make] : suites()) {
        if (!name.startsWith("Slow"))
            failed |= QTest::qExec(make().get(), arguments) != 0;
    }
    return failed ? 1 : 0;
}

} // namespace lloydscope::test
