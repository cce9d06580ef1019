#pragma once

#include "app/jobs/Exporter.h"
#include "widgets/picture/PictureView.h"

#include <QMenu>

namespace lloydscope {

/// Encodes `image` as PNG; made for Exporter::exportBytes().
std::function<QByteArray()> pngEncoder(QImage image);

/// The export commands, and the dialogs that ask where to write.
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    /// The other arguments must live as long as `window`, which owns the menu.
    ExportMenu(const Session& session, Exporter& exporter, PictureView& picture, QWidget* window);

signals:
    /// A dialog is about to open, and the iteration shown should stay meanwhile.
    void aboutToAsk();

private:
    struct FileKind {
        const char* name;
        QString caption;
        QString filter;
        /// Follows the source's name in the name that is suggested: "-labels.csv".
        QString ending;
    };

    QAction* addExport(const FileKind& kind, const std::function<void(const QString&)>& write);
    QString suggestion(const QString& ending) const;
    void enableActions();

    const Session& m_session;
    Exporter& m_exporter;
    QAction* m_picture;
    /// Of the last export.
    QString m_folder;
};

} // namespace lloydscope
