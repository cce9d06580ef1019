#include "app/gui/Launch.h"

#include "core/data/Error.h"
#include "core/data/Text.h"
#include "core/io/AtomicFile.h"
#include "core/io/OwnFiles.h"
#include "widgets/drawing/Figure.h"

#include <QCoreApplication>

#include <csignal>

namespace lloydscope {
namespace {

/// Stands in a screenshot's header, for a file system that keeps no extended attribute.
constexpr const char* screenshotSoftware = "Lloydscope screenshot";

} // namespace

Launch::Launch(MainWindow& window, LaunchRequest request)
    : m_window(window), m_request(std::move(request)) {
    // A reader that leaves, or a limit on file size, must not kill runs that have yet to be saved.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);

    const Session* session = &window.session();
    const Exporter* exporter = &window.exporter();
    connect(session, &Session::failed, this, &Launch::finish);
    connect(session, &Session::refused, this, &Launch::finish);
    connect(exporter, &Exporter::failed, this, &Launch::finish);
    connect(window.workbench().runPanel, &RunPanel::refused, this, &Launch::finish);
    connect(window.workbench().runPanel, &RunPanel::cancelRequested, this,
            [this] { finish(tr("Cancelled.")); });

    // Queued, so that the window has caught up before the next stage looks at it.
    connect(session, &Session::activityChanged, this, &Launch::proceed, Qt::QueuedConnection);
    connect(exporter, &Exporter::busyChanged, this, &Launch::proceed, Qt::QueuedConnection);
    QTimer::singleShot(0, this, &Launch::proceed);
}

void Launch::proceed() {
    constexpr std::array stages{&Launch::open, &Launch::run, &Launch::step, &Launch::photograph};
    if (m_finished || m_window.session().isBusy() || m_window.exporter().isBusy())
        return;
    if (m_stage == stages.size()) {
        finish({});
        return;
    }
    if (stages.at(m_stage) == &Launch::photograph && !m_request.screenshot.isEmpty()) {
        // Pending layout would resize the picture, and that would send it back to its sample.
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        if (m_window.startupJobs().isBusy() || !m_window.isSettled()) {
            QTimer::singleShot(20, this, &Launch::proceed);
            return;
        }
    }
    (this->*stages.at(m_stage++))();
    QTimer::singleShot(0, this, &Launch::proceed);
}

void Launch::finish(const QString& failure) {
    if (!std::exchange(m_finished, true))
        emit finished(failure);
}

void Launch::open() {
    if (!m_request.screenshot.isEmpty()) {
        m_screenshot = {m_request.screenshot.toStdString(), {.force = m_request.force}};
        m_screenshot.hasSameShape = [](const std::string& file) {
            return startOfFile(file).find(screenshotSoftware) != std::string::npos;
        };
        for (const std::string& file :
             m_request.open ? m_request.open->files : std::vector<std::string>())
            m_screenshot.rules.inputs.push_back({file, {}});
        try {
            m_screenshot.rules.clearance = checkWritable(m_screenshot, Monitor());
        } catch (const Error& error) {
            finish(QString::fromUtf8(error.what()));
            return;
        }
    }
    if (m_request.open)
        m_window.session().open(*m_request.open);
    // Now as well as later, so that it is set even if the file cannot be opened.
    if (m_request.k)
        m_window.workbench().runPanel->setK(*m_request.k);
}

void Launch::run() {
    RunPanel& panel = *m_window.workbench().runPanel;
    if (m_request.k)
        panel.setK(*m_request.k);
    if (m_request.run)
        panel.requestRun();
}

void Launch::step() {
    if (!m_request.iteration)
        return;
    const int iteration = *m_request.iteration;
    Timeline& timeline = m_window.session().timeline();
    if (iteration <= timeline.iterations())
        timeline.show(iteration);
    timeline.rest();
    if (timeline.iteration() == iteration)
        return;

    QString cause = tr("the run was saved without its history");
    if (timeline.iterations() == 0)
        cause = tr("there is no run. Add --run, or open a run file");
    else if (iteration > timeline.iterations())
        cause = tr("the run has %1")
                    .arg(QString::fromStdString(formatCount(timeline.iterations(), "iteration")));
    const QString failure = tr("Cannot show iteration %1: %2.").arg(iteration).arg(cause);
    m_window.workbench().banner->showMessage(failure);
    finish(failure);
}

void Launch::photograph() {
    if (m_request.preview)
        m_window.workbench().showPage(Workbench::Page::Preview);
    if (m_request.screenshot.isEmpty())
        return;
    QImage image = m_window.grab().toImage();
    image.setText("Software", screenshotSoftware);
    m_window.exporter().exportUnasked(m_screenshot,
                                      [image](int, const Monitor&) { return encodePng(image); });
}

} // namespace lloydscope
