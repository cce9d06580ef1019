#pragma once

#include "app/jobs/FieldJobs.h"
#include "app/jobs/ProfileJobs.h"
#include "widgets/picture/PicturePanel.h"

namespace lloydscope {

class Session;
class Workbench;

/// Connects Show, Colour and the chosen cluster's profile to the jobs that fetch their values.
/// Make it after the panels have been connected to the session: it must hear of changes last.
class Inspector : public QObject {
    Q_OBJECT

public:
    /// Becomes a child of the session, which the workbench must outlive.
    Inspector(Session& session, Workbench& bench, SourceOpener open);

    bool isBusy() const { return m_fields.isBusy() || m_profiles.isBusy(); }

private:
    PictureChoices& choices() const;

    void takeData();
    void chooseView();
    void arrange(const Arrangement& arrangement);
    void chooseColour();
    void updateColouring();
    void updateProfile();

    Session& m_session;
    Workbench& m_bench;
    SourceOpener m_open;
    FieldJobs m_fields;
    ProfileJobs m_profiles;

    /// What the picture shows. The choices go back to it if a job fails, and it outlasts the data,
    /// so that another recipe for the same source keeps it.
    SourceInfo m_source;
    ViewChoice m_view;
    std::optional<RowField> m_colour;
    /// What colours the rows, or is about to. Only for an image without clusters is it not chosen.
    std::optional<RowField> m_colouredBy;
    bool m_wasRunning = false;
};

} // namespace lloydscope
