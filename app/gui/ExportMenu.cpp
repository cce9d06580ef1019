#include "app/gui/ExportMenu.h"

#include "core/data/Error.h"
#include "widgets/PlainText.h"
#include "widgets/Workbench.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QFileDialog>

namespace lloydscope {

std::function<QByteArray()> pngEncoder(QImage image) {
    return [image = std::move(image)] {
        QBuffer buffer;
        if (!image.convertToFormat(QImage::Format_RGB32).save(&buffer, "PNG"))
            throw Error("The picture could not be encoded as PNG.");
        return buffer.data();
    };
}

QImage takePicture(Workbench& bench) {
    bench.showPage(Workbench::Page::Picture);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    PictureView& picture = bench.picturePanel->view();
    picture.settle();
    return picture.grab().toImage();
}

ExportMenu::ExportMenu(Session& session, Exporter& exporter, Workbench& bench, QWidget* window)
    : QMenu(tr("&Export"), window), m_session(session), m_exporter(exporter) {
    setToolTipsVisible(true);
    for (const ExportFormat& format : exportFormats()) {
        QAction* action = addAction(plainCaption(QString::fromStdString(format.label)) + "…", this,
                                    [this, &format] { askForFormat(format); });
        const QString name = QString::fromStdString(format.name);
        action->setObjectName("export" + name.left(1).toUpper() + name.mid(1));
        if (name == "run")
            action->setShortcut(QKeySequence::Save);
        else if (name == "labels")
            action->setShortcut(Qt::CTRL | Qt::Key_L);
        m_formats << action;
    }
    addSeparator();
    m_picture = addAction(tr("Picture (PNG)…"), Qt::CTRL | Qt::Key_P, this, [this, &bench] {
        ask(".png", tr("PNG images (*.png)"), [this, &bench](const QString& file) {
            m_exporter.exportBytes(file, pngEncoder(takePicture(bench)));
        });
    });
    m_picture->setObjectName("exportPicture");
    m_picture->setToolTip(tr("The picture at its size on the screen."));

    connect(bench.clusterPanel, &ClusterPanel::clusterChosen, &session,
            [this](std::optional<int> cluster) {
                m_cluster = cluster;
                enableActions();
            });
    connect(&session.timeline(), &Timeline::cleared, this, [this] { m_cluster.reset(); });
    connect(&session, &Session::activityChanged, this, &ExportMenu::enableActions);
    connect(&session, &Session::runChanged, this, &ExportMenu::enableActions);
    connect(&exporter, &Exporter::busyChanged, this, &ExportMenu::enableActions);
    enableActions();
}

void ExportMenu::askForFormat(const ExportFormat& format) {
    ExportRequest request{{}, format.name};
    if (format.takesCluster)
        request.cluster = m_cluster;
    const std::string what =
        request.cluster ? "cluster" + std::to_string(*request.cluster) : format.name;
    QStringList patterns;
    for (const std::string& extension : format.extensions)
        patterns << QString::fromStdString('*' + extension);
    ask(QString::fromStdString('-' + what + format.extensions.front()),
        QString::fromStdString(format.label).section(" (", 0, 0) + " (" + patterns.join(' ') + ")",
        [this, request](const QString& file) {
            ExportRequest named = request;
            named.file = file.toStdString();
            m_exporter.exportRun(named);
        });
}

void ExportMenu::ask(const QString& ending, const QString& filter,
                     const std::function<void(const QString&)>& write) {
    // The iteration shown should stay while the dialog is open.
    m_session.timeline().setPlaying(false);
    auto* dialog = new QFileDialog(parentWidget(), tr("Export"), suggestion(ending), filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(ending.section('.', -1));
    connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& file) {
        m_folder = QFileInfo(file).path();
        write(file);
    });
    dialog->open();
}

QString ExportMenu::suggestion(const QString& ending) const {
    const SourceInfo& source = m_session.data()->info.source;
    const QFileInfo file(
        QString::fromStdString(source.file.empty() ? source.dataset : source.file));
    QString name = file.completeBaseName();
    if (const int k = m_session.timeline().snapshot().k(); k > 0)
        name += "-k" + QString::number(k);
    const QDir besideSource = file.dir().exists() ? file.dir() : QDir();
    return (m_folder.isEmpty() ? besideSource : QDir(m_folder)).absoluteFilePath(name + ending);
}

QString ExportMenu::objection(const ExportFormat& format) const {
    if (!m_session.run())
        return tr("There is no finished run yet.");
    if (const std::string unsuited = format.objection(m_session.data()->info.source);
        !unsuited.empty())
        return QString::fromStdString(unsuited);
    if (format.takesCluster && !m_cluster)
        return tr("Click a cluster in the table first.");
    return m_exporter.canExportRun() ? QString() : tr("Wait for the work under way to end.");
}

void ExportMenu::enableActions() {
    for (int index = 0; index < m_formats.size(); ++index) {
        const ExportFormat& format = exportFormats()[index];
        const QString reason = objection(format);
        m_formats[index]->setEnabled(reason.isEmpty());
        m_formats[index]->setToolTip(
            plainToolTip(reason.isEmpty() ? QString::fromStdString(format.help) : reason));
    }
    m_picture->setEnabled(m_session.data() && !m_exporter.isBusy());
}

} // namespace lloydscope
