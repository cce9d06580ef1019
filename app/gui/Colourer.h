#pragma once

#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"

namespace lloydscope {

struct ImageLook;

/// Colours the picture as Colour and the bands say, at the timeline's iteration. It is the part of
/// the fields' presenter that does not place the rows.
class Colourer : public QObject, private FieldParts {
public:
    /// `axisValues` are those that the view has read, and must outlive it.
    Colourer(const FieldParts& parts, const FieldValues& axisValues, QObject* parent);

    const Lane& lane() const { return m_lane; }
    /// Those of the axes and of the colours.
    FieldValues valuesAtHand() const;

    /// Forgets all values. `origin` may be null.
    void startOver(std::shared_ptr<const DatasetOrigin> origin);
    /// Colours by cluster until the next update().
    void clear() { show({}); }
    /// Does nothing unless the choices or the iteration ask for other colours.
    void update();
    /// The same, after a user has chosen.
    void takeChoice();
    /// The user's own annotation has changed.
    void takeAnnotation();

private:
    struct Colours {
        ColouredRows rows = {};
        std::shared_ptr<const ImageLook> look = {};
    };

    PictureChoices& choices() const { return picturePanel.choices(); }
    std::optional<RowField> wantedField(const Moment& moment) const;
    void colourBy(std::optional<RowField> field, const Moment& moment);
    void colourImage(ImageMode mode, const Moment& moment);
    void show(const Colours& colours);

    PictureContent& m_shown = viewState.picture();
    const FieldValues& m_axisValues;
    FieldValues m_values;
    std::shared_ptr<const DatasetOrigin> m_origin;
    /// What the lane was last asked for.
    std::optional<RowField> m_askedField;
    std::optional<Bands> m_askedBands;
    Moment m_askedMoment;
    /// Holds that of those bands once it has been read. Only the lane's worker looks inside. It
    /// outlasts other colours, so that going back to it is quick.
    std::shared_ptr<std::shared_ptr<const Composite>> m_composite;
    Lane m_lane{scheduler, this, showIn(banner)};
};

} // namespace lloydscope
