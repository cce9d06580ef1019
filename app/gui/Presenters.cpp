#include "app/gui/SourceNames.h"

#include "core/data/Text.h"

#include <QDir>
#include <QFileInfo>

namespace lloydscope {

QString datasetName(const SourceAddress& source) {
    return QString::fromStdString(source.members.empty() ? source.dataset
                                                         : formatList(source.members, 3));
}

QString suggestedFile(const SourceAddress& source, const QString& ending, const QString& folder) {
    const QFileInfo file(
        QString::fromStdString(source.file.empty() ? source.dataset : source.file));
    const QDir besideSource = file.dir().exists() ? file.dir() : QDir();
    return (folder.isEmpty() ? besideSource : QDir(folder))
        .absoluteFilePath(file.completeBaseName() + ending);
}

} // namespace lloydscope
