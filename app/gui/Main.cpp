#include "app/command/Command.h"
#include "app/gui/Launch.h"
#include "app/gui/Settings.h"
#include "core/base/Error.h"
#include "widgets/Theme.h"
#include "widgets/drawing/Canvas.h"

#include <QApplication>

#include <iostream>

namespace {

using namespace lloydscope;

constexpr int exitFailure = 1;
constexpr int exitUsage = 2;

int complain(const QString& message, int status) {
    std::cerr << "lloydscope: " << withFlags(message.toStdString()) << '\n';
    return status;
}

/// Without a display Qt aborts, advising to reinstall the program.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext&, const QString& message) {
    if (type != QtFatalMsg) {
        std::cerr << message.toStdString() << '\n';
        return;
    }
    std::_Exit(complain("There is no display to open the window on. Set DISPLAY, run it through "
                        "xvfb-run, or use lloydscope-cli, which needs none.",
                        exitFailure));
}

int showWindow(char* program, const LaunchRequest& request) {
    prepareOpenGl();
    // Qt gets no arguments, or it would take some of the user's for its own.
    int argumentCount = 1;
    qInstallMessageHandler(explainMissingDisplay);
    const QApplication application(argumentCount, &program);
    qInstallMessageHandler(nullptr);
    if (!haveOpenGl()) {
        return complain("The display offers no OpenGL 3.2. Install the graphics driver, or Mesa to "
                        "draw in software.",
                        exitFailure);
    }
    theme::apply(savedTheme());

    MainWindow window;
    window.show();
    const Launch launch(window, request);
    if (request.screenshot.isEmpty())
        return QApplication::exec();

    QString failure = "The window was closed before the screenshot was taken.";
    QObject::connect(&launch, &Launch::finished, [&failure](const QString& outcome) {
        failure = outcome;
        QApplication::exit();
    });
    QApplication::exec();
    return failure.isEmpty() ? 0 : complain(failure, exitFailure);
}

} // namespace

int main(int argc, char** argv) {
    LaunchRequest request;
    try {
        request = parseLaunchRequest(QStringList(argv, argv + argc));
    } catch (const Error& error) {
        return complain(error.what() + QString("\nRun lloydscope --help for the options."),
                        exitUsage);
    }
    if (request.reply.isEmpty())
        return showWindow(argv[0], request);
    std::cout << request.reply.toStdString() << '\n';
    return 0;
}
