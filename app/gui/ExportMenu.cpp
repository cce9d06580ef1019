#include "app/gui/ExportMenu.h"

#include "core/data/Error.h"

#include <QBuffer>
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

ExportMenu::ExportMenu(const Session& session, Exporter& exporter, PictureView& picture,
                       QWidget* window)
    : QMenu(tr("&Export"), window), m_session(session), m_exporter(exporter) {
    const auto as = [this](Exporter::Format format) {
        return [this, format](const QString& file) { m_exporter.exportRun(format, file); };
    };
    const QString csv = tr("CSV files (*.csv)");
    addExport({"exportRun", tr("&Run File…"), tr("Run files (*.h5)"), "-run.h5"},
              as(Exporter::Format::RunFile))
        ->setShortcut(QKeySequence::Save);
    addExport({"exportLabels", tr("&Labels as CSV…"), csv, "-labels.csv"},
              as(Exporter::Format::LabelsCsv))
        ->setShortcut(Qt::CTRL | Qt::Key_L);
    addExport({"exportCentroids", tr("&Centroids as CSV…"), csv, "-centroids.csv"},
              as(Exporter::Format::CentroidsCsv));
    m_picture =
        addExport({"exportPicture", tr("&Picture as PNG…"), tr("PNG images (*.png)"), ".png"},
                  [this, &picture](const QString& file) {
                      picture.settle();
                      m_exporter.exportBytes(file, pngEncoder(picture.grab().toImage()));
                  });
    m_picture->setShortcut(Qt::CTRL | Qt::Key_P);

    connect(&session, &Session::activityChanged, this, &ExportMenu::enableActions);
    connect(&session, &Session::runChanged, this, &ExportMenu::enableActions);
    connect(&exporter, &Exporter::busyChanged, this, &ExportMenu::enableActions);
    enableActions();
}

QAction* ExportMenu::addExport(const FileKind& kind,
                               const std::function<void(const QString&)>& write) {
    QAction* action = addAction(kind.caption);
    action->setObjectName(kind.name);
    connect(action, &QAction::triggered, this, [=, this] {
        emit aboutToAsk();
        auto* dialog =
            new QFileDialog(parentWidget(), tr("Export"), suggestion(kind.ending), kind.filter);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(kind.ending.section('.', -1));
        connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& file) {
            m_folder = QFileInfo(file).path();
            write(file);
        });
        dialog->open();
    });
    return action;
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

void ExportMenu::enableActions() {
    for (QAction* action : actions()) {
        action->setEnabled(action == m_picture ? m_session.data() && !m_exporter.isBusy()
                                               : m_exporter.canExportRun());
    }
}

} // namespace lloydscope
