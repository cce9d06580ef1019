#pragma once

#include "app/gui/LaunchRequest.h"
#include "app/gui/MainWindow.h"

namespace lloydscope {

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
    LaunchRequest m_request;
    Destination m_screenshot;
    std::size_t m_stage = 0;
    bool m_finished = false;
};

} // namespace lloydscope
