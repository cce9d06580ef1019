#include "tests/support/Surroundings.h"

#include "core/pipeline/engines/Cluster.h"
#include "tests/support/Suites.h"

#include <QFileInfo>
#include <QTest>

namespace lloydscope::test {
namespace {

void skip(const QString& reason) {
    if (qstrcmp(QTest::currentTestFunction(), "initTestCase") == 0)
        markSuiteSkipped();
    QSKIP(qPrintable(reason));
}

} // namespace

bool haveGpu() {
    const GpuStatus status = gpuStatus();
    if (status.usable)
        return true;
    if (qEnvironmentVariableIntValue("LLOYDSCOPE_REQUIRE_GPU") != 0)
        QTest::qFail(status.reason.c_str(), __FILE__, __LINE__);
    else
        skip(QString::fromStdString(status.reason));
    return false;
}

QString publicData(const QString& name) {
    const QString folder = qEnvironmentVariable("LLOYDSCOPE_TEST_DATA");
    const QFileInfo file(folder + '/' + name);
    if (!folder.isEmpty() && file.exists())
        return file.absoluteFilePath();
    skip("Needs " + name + " in the folder that LLOYDSCOPE_TEST_DATA names.");
    return {};
}

} // namespace lloydscope::test
