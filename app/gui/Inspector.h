#pragma once

#include "app/jobs/Companions.h"
#include "app/jobs/FieldJobs.h"
#include "core/data/SavedView.h"
#include "widgets/picture/PictureChoices.h"

namespace lloydscope {

class Session;
class Workbench;

/// Connects Show, Colour and Values from to the jobs that fetch their values.
class Inspector : public QObject {
    Q_OBJECT

public:
    /// The session and the workbench must outlive it.
    Inspector(Session& session, Workbench& bench);

    /// Null unless the data's source is at hand.
    const std::shared_ptr<const DatasetOrigin>& origin() const { return m_origin; }
    /// What colours the rows, or is about to. Only for an image without clusters is it not chosen.
    std::optional<RowField> colouredBy() const { return m_colouredBy; }

    /// Fills in all that the picture shows.
    void describe(SavedView& view) const;
    /// For data that has just come. What it lacks stays as it is.
    void restore(const SavedView& view);

signals:
    void originChanged();

private:
    PictureChoices& choices() const;

    /// Returns whether there are any.
    bool findCompanions();
    void takeData();
    /// Offers the origin's fields, and keeps what it can of the choices.
    void takeOrigin(std::shared_ptr<const DatasetOrigin> origin);
    void takeSavedChoices(const SourceInfo& source, const std::vector<RowField>& fields);
    void takeRun();
    void chooseView();
    void arrange(const std::shared_ptr<const Placement>& placement);
    void chooseColour();
    void updateColouring();

    Session& m_session;
    Workbench& m_bench;
    FieldJobs m_fields{this};
    std::shared_ptr<const DatasetOrigin> m_origin;
    Companions m_companions;

    /// What the picture shows. The choices go back to it if a job fails, and it outlasts the data,
    /// so that another recipe for the same source keeps it.
    SourceInfo m_source;
    SourceAddress m_clustered;
    std::string m_values;
    ViewChoice m_view;
    /// Whether the picture has the present data in that view.
    bool m_isArranged = false;
    std::optional<RowField> m_colour;
    std::optional<RowField> m_colouredBy;
    Moment m_colouredAt;
    /// Waits for its values and its arrangement.
    std::optional<SavedView> m_saved;
};

} // namespace lloydscope
