#pragma once

#include "app/jobs/Exporter.h"

namespace lloydscope {

class Workbench;

/// Keeps the preview, the choice of page, its caption and the warnings in step with a session.
class PreviewWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    PreviewWiring(Session& session, const Exporter& exporter, Workbench& bench);

private:
    void connectControls();
    void showSource();
    void showRecipe();
    void showVerdict();
    void showActivity();
    void showCaption();
    void showWarnings();
    void showPicture();
    bool isOnPreview() const;

    Session& m_session;
    Workbench& m_bench;
    /// Holds back the verdict while a user types, since half a word is always wrong.
    QTimer m_verdictTimer;
    QStringList m_exportWarnings;
    /// The last that were shown, which do not come back once dismissed.
    QStringList m_warnings;
};

} // namespace lloydscope
