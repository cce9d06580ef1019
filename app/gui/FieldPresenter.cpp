#include "app/gui/Colourer.h"
#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "core/prepare/Spectral.h"

#include <algorithm>
#include <utility>

namespace lloydscope {
namespace {

class FieldPresenter : public Presenter, private FieldParts {
public:
    explicit FieldPresenter(const FieldParts& parts) : FieldParts(parts) {
        connect(&document, &Document::dataChanged, this, &FieldPresenter::takeData);
        connect(&browser, &SourceBrowser::listingChanged, this, [this] {
            // The shapes of a large file arrive after its data may have.
            if (m_origin && m_companions.matrices.empty() && findCompanions()) {
                m_shown.values = m_companions.explaining;
                takeOrigin(m_origin);
                findOrigin(m_shown.values);
            }
        });
        connect(&document, &Document::runChanged, this, &FieldPresenter::takeRun);

        connect(&annotator, &Annotator::changed, this, &FieldPresenter::takeAnnotation);
        connect(&viewState, &ViewState::annotationWanted, this, [this] {
            if (!m_offersAnnotation)
                return;
            choices().setColour(m_shown.colour = ownField);
            m_colourer.takeChoice();
        });
        connect(&viewState, &ViewState::restoring, this, &FieldPresenter::restore);
        connect(&choices(), &PictureChoices::viewChosen, this, [this] {
            m_isChosen = true;
            m_saved.reset();
            chooseView();
        });
        connect(&mapper, &Mapper::placed, this, &FieldPresenter::followMap);
        connect(&choices(), &PictureChoices::bandsChosen, this, [this] {
            m_isChosen = true;
            m_shown.view = choices().view();
            m_colourer.update();
        });
        connect(&clusterPanel, &ClusterPanel::valuesChosen, this, &FieldPresenter::findOrigin);
        connect(clusterPanel.details().profile, &ClusterProfilePanel::columnChosen, this,
                [this](int column) {
                    if (!m_origin)
                        return;
                    choices().setColour(RowField{RowField::Kind::Column, column});
                    m_colourer.takeChoice();
                });

        for (const Lane* lane : findChildren<Lane*>())
            connect(lane, &Lane::busyChanged, this,
                    [this] { picturePanel.setReading(!isSettled()); });
        connect(&m_finder, &Lane::failed, this, [this] {
            m_saved.reset();
            showValuesOf(*m_origin);
        });
        connect(&m_placer, &Lane::failed, this, [this] {
            m_saved.reset();
            choices().setView(m_shown.view);
        });
    }

private:
    using Kind = ViewChoice::Kind;
    static constexpr RowField ownField{RowField::Kind::Own};

    PictureChoices& choices() const { return picturePanel.choices(); }

    void restore(const SavedView& view) {
        m_saved = view;
        m_isChosen = true;
        m_shown.values =
            std::ranges::count(m_companions.matrices, view.valuesFrom) > 0 ? view.valuesFrom : "";
        takeOrigin(m_origin);
        if (m_origin)
            findOrigin(m_shown.values);
    }

    /// Returns whether there are any.
    bool findCompanions() {
        const auto& data = document.data();
        const auto& catalogue = browser.listing().catalogue;
        m_companions = data && data->dataset && catalogue
                           ? Companions(*catalogue, data->info.source)
                           : Companions();
        clusterPanel.offerValues(data ? data->info.source.dataset : "", m_companions.matrices);
        return !m_companions.matrices.empty();
    }

    void takeData() {
        const std::shared_ptr<const OpenData> data = document.data();
        m_saved.reset();
        picturePanel.setData(data ? &data->info : nullptr, data && data->dataset);
        m_colourer.clear();
        picturePanel.arrange({data ? data->placement : nullptr}, data && data->info.columns() == 3);
        findCompanions();
        if (!data) {
            startOver(nullptr);
            m_offersAnnotation = false;
            choices().offer({});
            viewState.setOrigin(m_origin);
            return;
        }

        const SourceInfo& source = data->info.source;
        if (std::exchange(m_clustered, source) != SourceAddress(source)) {
            m_shown.values = m_companions.explaining;
            m_isChosen &=
                m_shown.view.kind == Kind::Embedding && source.file == m_shown.source.file;
        }
        const bool goesDeeper =
            std::exchange(m_within, data->info.recipe.within) != data->info.recipe.within &&
            m_within;
        m_isChosen &= m_shown.view.kind != Kind::Separation &&
                      (m_shown.view.kind != Kind::Map || mapper.isOffered()) &&
                      !(goesDeeper && isNamedAsMap(m_shown.view.embedding));
        m_isMapDeclined = false;
        if (!m_isChosen)
            m_shown.view = {};
        m_isArranged = m_shown.view.kind == Kind::Projection;
        takeOrigin(data->origin);
        if (m_origin)
            findOrigin(m_shown.values);
    }

    /// What is shown until the user chooses. A deeper run's rows get a map of their own.
    ViewChoice firstView() const {
        const OpenData& data = *document.data();
        const std::vector<std::int32_t>& columns = data.info.preparation.columns;
        if (!data.info.source.grid().empty())
            return {Kind::Grid};
        // Eigenvectors say less about two or three columns than those do themselves.
        if (m_origin && m_origin->isOwnSource() && columns.size() > 1 && columns.size() <= 3 &&
            prepare::endsInSpectral(data.info.recipe)) {
            ViewChoice view{Kind::Fields};
            for (const std::int32_t column : columns)
                view.axes.push_back({RowField::Kind::Column, column});
            return view;
        }
        if (!mapper.isOffered() || m_isMapDeclined)
            return {};
        if (!m_companions.map.empty() && !data.info.recipe.within && !data.map->get())
            return {Kind::Embedding, {}, m_companions.map};
        return {Kind::Map};
    }

    /// Reads the values of the matrix at `path`, as withValuesOf() does.
    void findOrigin(const std::string& path) {
        m_finder.start(
            [path, origin = m_origin](const Monitor& monitor) {
                return std::make_shared<const DatasetOrigin>(origin->withValuesOf(path, monitor));
            },
            [this](const std::shared_ptr<const DatasetOrigin>& found) {
                showValuesOf(*found);
                if (!found->isOwnSource() || !m_origin->isOwnSource())
                    takeOrigin(found);
                else if (found->imageShape() != m_origin->imageShape())
                    viewState.setOrigin(m_origin = found);
            });
    }

    void showValuesOf(const DatasetOrigin& origin) {
        m_shown.values = origin.isOwnSource() ? "" : origin.source().dataset;
        clusterPanel.setValues(m_shown.values);
    }

    void startOver(std::shared_ptr<const DatasetOrigin> origin) {
        for (Lane* lane : {&m_finder, &m_placer})
            lane->abandon();
        m_axisValues.clear();
        m_colourer.startOver(origin);
        m_origin = std::move(origin);
    }

    /// Returns them.
    std::vector<RowField> offerFields() {
        const DatasetInfo& info = document.data()->info;
        const SourceInfo& source = m_origin ? m_origin->source() : info.source;
        std::vector fields =
            m_origin ? fieldsOf(m_origin->dataset(), source) : std::vector<RowField>();
        m_offersAnnotation = m_origin && annotator.annotation();
        if (m_offersAnnotation)
            fields.insert(fields.begin(), ownField);
        if (m_origin && !info.source.grid().empty()) {
            using enum ImageMode;
            fields.insert(fields.begin(),
                          {imageField(Plain), imageField(Centroids), imageField(Overlay)});
        }
        choices().offer({&info, &source, fields, m_companions.embeddings, mapper.isOffered()});
        return fields;
    }

    void takeAnnotation() {
        // Other data is announced here after it is to the annotator.
        if (!m_origin || !document.data() || m_origin->sharedDataset() != document.data()->dataset)
            return;
        if (m_offersAnnotation != (annotator.annotation() != nullptr)) {
            const ViewChoice view = choices().view();
            const std::optional<RowField> colour = choices().colour();
            offerFields();
            choices().setView(view);
            choices().setColour(colour);
        }
        m_colourer.takeAnnotation();
    }

    /// Offers the origin's fields, and keeps what it can of the choices.
    void takeOrigin(std::shared_ptr<const DatasetOrigin> origin) {
        startOver(std::move(origin));
        const SourceInfo& source = m_origin ? m_origin->source() : document.data()->info.source;
        const std::vector fields = offerFields();

        // Choices among the values of another matrix wait until those have come.
        const bool awaitsValues = m_origin && m_origin->isOwnSource() && !m_shown.values.empty();
        // The map may settle meanwhile.
        m_isArranged &= !awaitsValues || m_shown.view.kind != Kind::Map;
        if (!awaitsValues) {
            if (m_saved)
                m_shown.restore(*m_saved, source, fields);
            if (m_saved || m_shown.view.kind == Kind::Fields)
                m_isArranged = false;
            const bool isGrid = m_shown.view.kind == Kind::Grid;
            m_shown.carryOver(source, fields);
            // A grid that has lost its bands takes the usual ones.
            if (isGrid)
                m_shown.view.kind = Kind::Grid;
            if (const ViewChoice first = firstView(); !m_isChosen && first != m_shown.view) {
                m_shown.view = first;
                m_isArranged = false;
            }
            choices().setView(m_shown.view);
            choices().setColour(m_shown.colour);
            m_colourer.clear();
            if (!m_isArranged) {
                m_shown.view = {};
                chooseView();
            }
            m_colourer.update();
        }
        viewState.setOrigin(m_origin);
    }

    void takeRun() {
        choices().setHasRun(document.run() != nullptr);
        if (document.run() && choices().view().kind == Kind::Separation)
            chooseView();
    }

    void chooseView() {
        const ViewChoice view = choices().view();
        const Moment moment = viewState.timeline().moment();
        m_placer.abandon();
        if (view.kind != Kind::Fields)
            m_axisValues.clear();
        if (view.kind == Kind::Map) {
            mapper.require();
            arrange(mapper.placement() ? mapper.placement() : document.data()->placement);
            return;
        }
        // A map that nobody asked for has given way to one in the file, or to a saved view.
        if (!m_isChosen || m_saved)
            mapper.cancel();
        if (view.kind == Kind::Projection || view.kind == Kind::Grid ||
            (view.kind == Kind::Separation && !moment.hasLabels())) {
            arrange(view.kind == Kind::Grid ? nullptr : document.data()->placement);
            return;
        }
        m_placer.start(
            [view, moment, origin = m_origin, known = m_colourer.valuesAtHand()](Monitor& monitor) {
                return placeInView(view, *origin, known, moment, monitor);
            },
            [this](const PlacedRows& placed) {
                m_axisValues = placed.values;
                arrange(placed.placement);
            });
    }

    void arrange(const std::shared_ptr<const Placement>& placement) {
        m_shown.view = choices().view();
        m_isArranged = true;
        const DatasetInfo& info = document.data()->info;
        const bool isMap = m_shown.view.kind == Kind::Map;
        const bool in3d = m_shown.view.kind == Kind::Projection ? info.columns() == 3
                          : isMap ? placement->scales.isMap && placement->scales.dimensions == 3
                                  : placement && m_shown.view.axes.size() == 3;
        picturePanel.arrange({placement, placement ? nullptr : std::make_shared<PixelGrid>(info)},
                             in3d);
        // A saved view of a map is of the finished one, which may have yet to come.
        if (const auto saved = std::exchange(m_saved, std::nullopt))
            picturePanel.restore(*saved,
                                 saved->show == m_shown.viewName() && !(isMap && mapper.isBusy()));
        m_colourer.update();
    }

    void followMap() {
        if (choices().view().kind != Kind::Map)
            return;
        if (const auto& map = mapper.placement()) {
            picturePanel.flowTo(map);
            return;
        }
        m_isChosen = false;
        m_isMapDeclined = true;
        choices().setView({});
        chooseView();
    }

    PictureContent& m_shown = viewState.picture();
    /// The view state gets it once the choosers offer its fields.
    std::shared_ptr<const DatasetOrigin> m_origin;
    Companions m_companions;
    SourceAddress m_clustered;
    /// Whether the view is the user's choice, and so outlasts the data.
    bool m_isChosen = false;
    /// Whether the present data's first map was cancelled, or has failed.
    bool m_isMapDeclined = false;
    bool m_offersAnnotation = false;
    RowChoice m_within;
    /// Whether the picture has the present data in the view that is to be shown.
    bool m_isArranged = false;
    /// Waits for its values and its arrangement.
    std::optional<SavedView> m_saved;
    FieldValues m_axisValues;
    Colourer m_colourer{*this, m_axisValues, this};
    Lane m_finder{scheduler, this, showIn(banner)};
    Lane m_placer{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const FieldParts& parts) {
    return std::make_unique<FieldPresenter>(parts);
}

} // namespace lloydscope
