#include "tests/support/Suites.h"
#include "widgets/Theme.h"
#include "widgets/drawing/Canvas.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char** argv) {
    // Inherited by the programs that tests start, so that nothing touches the user's settings.
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());

    lloydscope::prepareOpenGl();
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    lloydscope::theme::apply();
    return lloydscope::test::runSuites(argc, argv);
}
