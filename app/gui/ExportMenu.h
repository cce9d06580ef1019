#pragma once

#include "app/jobs/Exporter.h"

#include <QMenu>

namespace lloydscope {

class Workbench;

/// Encodes `image` as PNG; made for Exporter::exportBytes().
std::function<QByteArray()> pngEncoder(QImage image);

/// Brings the picture to the front, and returns it with all its points.
QImage takePicture(Workbench& bench);

/// A command for each of exportFormats() and for the picture, and the dialogs that ask where to
/// write. The action for the format "labels" is named "exportLabels".
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    /// The other arguments must live as long as `window`, which owns the menu.
    ExportMenu(Session& session, Exporter& exporter, Workbench& bench, QWidget* window);

private:
    void askForFormat(const ExportFormat& format);
    /// `ending` follows the source's name in the name that is suggested: "-labels.csv".
    void ask(const QString& ending, const QString& filter,
             const std::function<void(const QString&)>& write);
    QString suggestion(const QString& ending) const;
    /// Why `format` cannot be written now; else empty.
    QString objection(const ExportFormat& format) const;
    void enableActions();

    Session& m_session;
    Exporter& m_exporter;
    /// One per entry of exportFormats().
    QList<QAction*> m_formats;
    QAction* m_picture;
    std::optional<int> m_cluster;
    /// Of the last export.
    QString m_folder;
};

} // namespace lloydscope
