#include "app/gui/Presenters.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <QDir>
#include <QFileInfo>

#include <algorithm>

namespace lloydscope {

bool Presenter::isSettled() const {
    return std::ranges::none_of(findChildren<Lane*>(), &Lane::isBusy);
}

Lane::OnFailure showIn(Banner& banner) {
    return [&banner](const QString& message) { banner.showMessage(message); };
}

void attempt(Banner& banner, const std::function<void()>& command) {
    banner.dismiss();
    try {
        command();
    } catch (const Error& error) {
        banner.showMessage(QString::fromUtf8(error.what()));
    }
}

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
