#include "tests/support/Suites.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    return lloydscope::test::runSuites(argc, argv);
}
