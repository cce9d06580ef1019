#pragma once

#include "app/gui/MainWindow.h"

#include <QStringList>

#include <optional>

namespace lloydscope {

/// What the command line asks of the window. Text that was not given is empty.
struct LaunchRequest {
    std::optional<OpenRequest> open;
    std::optional<int> k;
    bool run = false;
    bool preview = false;
    std::optional<int> iteration;
    QString screenshot;
    bool force = false;
    /// The answer to --help or --version, to be printed in place of opening a window.
    QString reply;
};

/// `arguments` start with the program's name. Needs no application object, and so no display.
/// Throws Error for bad usage.
LaunchRequest parseLaunchRequest(const QStringList& arguments);

/// Works through a LaunchRequest as a user would, each stage once the window has finished the one
/// before. It gives up at the first failure, which the window shows, and on cancel.
class Launch : public QObject {
    Q_OBJECT

public:
    /// Starts when the event loop does. `window` must be shown, and outlive the launch.
    Launch(MainWindow& window, LaunchRequest request);

signals:
    /// Comes once. `failure` is empty if all went well.
    void finished(const QString& failure);

private:
    void proceed();
    void finish(const QString& failure);

    void open();
    void run();
    void step();
    void photograph();

    MainWindow& m_window;
    Model& m_model = m_window.model();
    LaunchRequest m_request;
    Destination m_screenshot;
    std::size_t m_stage = 0;
    bool m_finished = false;
};

} // namespace lloydscope
