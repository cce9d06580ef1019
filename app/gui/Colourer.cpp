#include "app/gui/Colourer.h"

#include "app/model/ImageJobs.h"
#include "widgets/picture/ImageLook.h"

#include <utility>

namespace lloydscope {

Colourer::Colourer(const FieldParts& parts, const FieldValues& axisValues, QObject* parent)
    : QObject(parent), FieldParts(parts), m_axisValues(axisValues) {
    connect(&viewState.timeline(), &Timeline::changed, this, &Colourer::update);
    connect(&choices(), &PictureChoices::colourChosen, this, &Colourer::takeChoice);
    connect(&m_lane, &Lane::failed, this, [this] {
        choices().setColour(m_shown.colour);
        m_shown.colouredBy = m_shown.colour;
        const auto& look = picturePanel.view().picture().imageLook;
        choices().showImage(look ? look->composite.get() : nullptr);
    });
}

FieldValues Colourer::valuesAtHand() const {
    FieldValues all = m_axisValues;
    all.insert(m_values.begin(), m_values.end());
    return all;
}

void Colourer::startOver(std::shared_ptr<const DatasetOrigin> origin) {
    m_lane.abandon();
    m_values.clear();
    m_composite.reset();
    m_origin = std::move(origin);
}

void Colourer::update() {
    const Moment moment = viewState.timeline().moment();
    const std::optional<RowField> field = wantedField(moment);
    const bool followsRun =
        field && (field->isOfRun() || field == imageField(ImageMode::Centroids));
    const Moment relevant = followsRun ? moment : Moment();
    bool isSame = std::exchange(m_askedMoment, relevant) == relevant;
    isSame &= std::exchange(m_shown.colouredBy, field) == field;
    if (field && field->imageMode() &&
        std::exchange(m_askedBands, choices().bands()) != choices().bands()) {
        m_lane.abandon();
        m_composite.reset();
        isSame = false;
    }
    if (!isSame)
        colourBy(field, relevant);
}

void Colourer::takeChoice() {
    update();
    if (!m_lane.isBusy())
        m_shown.colour = choices().colour();
}

void Colourer::takeAnnotation() {
    if (m_shown.colouredBy != RowField{RowField::Kind::Own})
        return;
    m_shown.colour = m_shown.colouredBy = choices().colour();
    colourBy(m_shown.colour, {});
}

std::optional<RowField> Colourer::wantedField(const Moment& moment) const {
    const std::optional<RowField> chosen = choices().colour();
    if (m_shown.view.kind != ViewChoice::Kind::Grid)
        return chosen && chosen->imageMode() ? std::nullopt : chosen;
    if (chosen || moment.k() > 0 || !m_origin)
        return chosen;
    // An image without clusters would be a blank rectangle.
    const bool showsImage = choices().bands() || trueColourBands(m_origin->source()) ||
                            m_origin->dataset().rowTotals.empty();
    return showsImage ? imageField(ImageMode::Plain) : RowField{RowField::Kind::Total};
}

void Colourer::colourBy(std::optional<RowField> field, const Moment& moment) {
    // The iterations of one field are shown as often as there is time for.
    if (std::exchange(m_askedField, field) != field)
        m_lane.abandon();
    if (!field) {
        show({});
        return;
    }
    if (const std::optional<ImageMode> mode = field->imageMode()) {
        colourImage(*mode, moment);
        return;
    }
    m_lane.queue(
        [by = *field, moment, origin = m_origin, known = valuesAtHand(),
         annotation = annotator.annotation()](Monitor& monitor) {
            if (by.kind == RowField::Kind::Own)
                return annotation ? colourByGroups(*annotation, origin->dataset().info, monitor)
                                  : ColouredRows();
            return colourByField(by, *origin, known, moment, monitor);
        },
        [this](const ColouredRows& rows) {
            m_shown.colour = choices().colour();
            show({rows});
        });
}

void Colourer::colourImage(ImageMode mode, const Moment& moment) {
    // Work that waits its turn takes the image that the job before it is still reading.
    if (!m_composite)
        m_composite = std::make_shared<std::shared_ptr<const Composite>>();
    m_lane.queue(
        [mode, moment, origin = m_origin, bands = m_askedBands,
         composite = m_composite](Monitor& monitor) {
            if (!*composite)
                *composite =
                    std::make_shared<const Composite>(readComposite(*origin, bands, monitor));
            const auto look = std::make_shared<const ImageLook>(mode, *composite);
            look->prepare(ImageLook::Viewer::Main, moment, monitor);
            return look;
        },
        [this](const std::shared_ptr<const ImageLook>& look) {
            m_shown.colour = choices().colour();
            show({.look = look});
        });
}

void Colourer::show(const Colours& colours) {
    m_values = colours.rows.values;
    PictureView& view = picturePanel.view();
    view.setColouring(colours.rows.colouring);
    if (view.picture().imageLook != colours.look)
        view.setImageLook(colours.look);
    choices().showImage(colours.look ? colours.look->composite.get() : nullptr);
}

} // namespace lloydscope
