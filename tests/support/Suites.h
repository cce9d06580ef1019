#pragma once

#include <QObject>

#include <memory>

namespace lloydscope::test {

bool registerSuite(const char* name, std::unique_ptr<QObject> (*make)()) noexcept;

template <typename Suite>
std::unique_ptr<QObject> makeSuite() {
    return std::make_unique<Suite>();
}

/// Runs the suite that the first argument names or, without one, all but those named Slow...
/// Other arguments go to QTest. An application object must exist. Returns the exit status.
int runSuites(int argc, char** argv);

/// Makes CTest list the running suite as skipped. Call it before QSKIP in initTestCase().
void markSuiteSkipped();

} // namespace lloydscope::test

/// Adds a QTest class to its program. Also list it in lloydscope_test_program().
#define LLOYDSCOPE_SUITE(Class)                                                                    \
    [[maybe_unused]] static const bool registered##Class =                                         \
        lloydscope::test::registerSuite(#Class, lloydscope::test::makeSuite<Class>);
