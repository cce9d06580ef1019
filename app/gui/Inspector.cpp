#include "app/gui/Inspector.h"

#include "app/jobs/Session.h"
#include "widgets/Workbench.h"

#include <utility>

namespace lloydscope {
namespace {

using Kind = ViewChoice::Kind;

/// In the order of Kind.
constexpr std::array kindNames{"projection", "separation", "embedding", "fields", "grid"};

/// The one of `fields` that is in `source` what `field` was in `earlier`.
std::optional<RowField> namesake(RowField field, const SourceInfo& earlier,
                                 const SourceInfo& source, const std::vector<RowField>& fields) {
    const bool isSame = earlier.dataset == source.dataset;
    const bool isNamed = field.kind != RowField::Kind::Column || !earlier.columnNames.empty();
    if (earlier.file != source.file || !(isSame || (isNamed && !source.file.empty())))
        return std::nullopt;
    const std::string name = fieldName(earlier, field);
    std::optional<RowField> found;
    for (const RowField other : fields) {
        if (other.kind == field.kind && (!found || other == field) &&
            fieldName(source, other) == name)
            found = other;
    }
    return found;
}

} // namespace

Inspector::Inspector(Session& session, Workbench& bench) : m_session(session), m_bench(bench) {
    connect(&session, &Session::dataChanged, this, &Inspector::takeData);
    connect(&session, &Session::catalogueChanged, this, [this] {
        // The shapes of a large file arrive after its data may have.
        if (m_origin && m_companions.matrices.empty() && findCompanions()) {
            m_values = m_companions.explaining;
            takeOrigin(m_origin);
            m_fields.findOrigin(m_values);
        }
    });
    connect(&session, &Session::runChanged, this, &Inspector::takeRun);
    connect(&session.timeline(), &Timeline::changed, this, &Inspector::updateColouring);

    PicturePanel* picture = bench.picturePanel;
    connect(&choices(), &PictureChoices::viewChosen, this, &Inspector::chooseView);
    connect(&choices(), &PictureChoices::colourChosen, this, &Inspector::chooseColour);
    connect(bench.clusterPanel, &ClusterPanel::valuesChosen, &m_fields, &FieldJobs::findOrigin);
    connect(bench.clusterPanel->details().profile, &ClusterProfilePanel::columnChosen, this,
            [this](int column) {
                if (!m_origin)
                    return;
                choices().setColour(RowField{RowField::Kind::Column, column});
                chooseColour();
            });

    connect(&m_fields, &FieldJobs::busyChanged, this,
            [this, picture] { picture->setReading(m_fields.isBusy()); });
    connect(&m_fields, &FieldJobs::found, this, [this](std::shared_ptr<const DatasetOrigin> found) {
        m_values = found->isOwnSource() ? "" : found->source().dataset;
        if (!found->isOwnSource() || !m_origin->isOwnSource()) {
            takeOrigin(std::move(found));
        } else if (found->imageShape() != m_origin->imageShape()) {
            m_origin = std::move(found);
            emit originChanged();
        }
        m_bench.clusterPanel->setValues(m_values);
    });
    connect(&m_fields, &FieldJobs::placed, this, &Inspector::arrange);
    connect(&m_fields, &FieldJobs::coloured, this,
            [this, picture](const std::shared_ptr<const Colouring>& colouring) {
                m_colour = choices().colour();
                picture->view().setColouring(colouring);
            });
    connect(&m_fields, &FieldJobs::findingFailed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        m_saved.reset();
        m_values = m_origin->isOwnSource() ? "" : m_origin->source().dataset;
        m_bench.clusterPanel->setValues(m_values);
    });
    connect(&m_fields, &FieldJobs::placingFailed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        m_saved.reset();
        choices().setView(m_view);
    });
    connect(&m_fields, &FieldJobs::colouringFailed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        choices().setColour(m_colour);
        m_colouredBy = m_colour;
    });
}

void Inspector::describe(SavedView& view) const {
    view.show = kindNames.at(std::size_t(m_view.kind));
    view.embedding = m_view.embedding;
    view.valuesFrom = m_values;
    for (const RowField axis : m_view.axes)
        view.axes.push_back(fieldKey(m_source, axis));
    view.colour = m_colour ? fieldKey(m_source, *m_colour) : "";
    m_bench.picturePanel->describe(view);
}

void Inspector::restore(const SavedView& view) {
    m_saved = view;
    m_values =
        std::ranges::count(m_companions.matrices, view.valuesFrom) > 0 ? view.valuesFrom : "";
    takeOrigin(m_origin);
    if (m_origin)
        m_fields.findOrigin(m_values);
}

PictureChoices& Inspector::choices() const {
    return m_bench.picturePanel->choices();
}

bool Inspector::findCompanions() {
    const auto& data = m_session.data();
    const auto& catalogue = m_session.catalogue();
    m_companions = data && data->dataset && catalogue ? Companions(*catalogue, data->info.source)
                                                      : Companions();
    m_bench.clusterPanel->offerValues(data ? data->info.source.dataset : "", m_companions.matrices);
    return !m_companions.matrices.empty();
}

void Inspector::takeData() {
    const std::shared_ptr<const OpenData> data = m_session.data();
    PicturePanel& picture = *m_bench.picturePanel;
    m_saved.reset();
    picture.setData(data ? &data->info : nullptr, data && data->dataset);
    picture.view().setColouring(nullptr);
    picture.arrange({data ? data->placement : nullptr}, data && data->info.columns() == 3);
    findCompanions();
    if (!data) {
        m_fields.setOrigin(m_origin = nullptr);
        choices().offer({});
        emit originChanged();
        return;
    }

    const SourceInfo& source = data->info.source;
    if (std::exchange(m_clustered, source) != SourceAddress(source)) {
        m_values = m_companions.explaining;
        if (m_view.kind != Kind::Embedding || source.file != m_source.file)
            m_view = {source.grid().empty() ? Kind::Projection : Kind::Grid};
    }
    if (m_view.kind == Kind::Separation)
        m_view = {};
    m_isArranged = m_view.kind == Kind::Projection;
    takeOrigin(data->origin);
    if (m_origin)
        m_fields.findOrigin(m_values);
}

void Inspector::takeOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    const DatasetInfo& info = m_session.data()->info;
    m_fields.setOrigin(m_origin = std::move(origin));
    const SourceInfo& source = m_origin ? m_origin->source() : info.source;
    const std::vector fields =
        m_origin ? fieldsOf(m_origin->dataset(), source) : std::vector<RowField>();
    choices().offer({&info, &source, fields, m_companions.embeddings});

    // Choices among the values of another matrix wait until those have come.
    const bool awaitsValues = m_origin && m_origin->isOwnSource() && !m_values.empty();
    if (!awaitsValues) {
        if (m_saved)
            takeSavedChoices(source, fields);
        const SourceInfo earlier = std::exchange(m_source, source);
        const std::vector<RowField> axes = std::exchange(m_view.axes, {});
        for (const RowField axis : axes) {
            const auto same = namesake(axis, earlier, source, fields);
            if (same && !holdsText(source, *same))
                m_view.axes.push_back(*same);
        }
        m_isArranged = m_isArranged && m_view.kind != Kind::Fields;
        if (m_view.axes.size() != axes.size())
            m_view = {};
        choices().setView(m_view);
        m_colour = m_colour ? namesake(*m_colour, earlier, source, fields) : std::nullopt;
        choices().setColour(m_colour);
        m_colouredBy.reset();
        m_bench.picturePanel->view().setColouring(nullptr);
        if (!m_isArranged) {
            m_view = {};
            chooseView();
        }
        updateColouring();
    }
    emit originChanged();
}

void Inspector::takeSavedChoices(const SourceInfo& source, const std::vector<RowField>& fields) {
    const SavedView saved = m_saved.value_or(SavedView());
    const auto kind = std::ranges::find(kindNames, saved.show);
    m_view = {kind == kindNames.end() ? Kind::Projection : Kind(kind - kindNames.begin()),
              {},
              saved.embedding};
    for (const std::string& key : saved.axes) {
        if (const auto axis = findField(source, fields, key))
            m_view.axes.push_back(*axis);
    }
    if (m_view.kind == Kind::Fields && m_view.axes.size() < 2)
        m_view = {};
    m_colour = findField(source, fields, saved.colour);
    m_source = source;
    m_isArranged = false;
}

void Inspector::takeRun() {
    choices().setHasRun(m_session.run() != nullptr);
    if (m_session.run() && choices().view().kind == Kind::Separation)
        chooseView();
}

void Inspector::chooseView() {
    const ViewChoice view = choices().view();
    const Moment moment = m_session.timeline().moment();
    m_fields.abandonPlacing();
    if (view.kind != Kind::Fields)
        m_fields.dropAxes();
    if (view.kind == Kind::Fields)
        m_fields.place(view.axes, moment);
    else if (view.kind == Kind::Embedding)
        m_fields.placeByEmbedding(view.embedding);
    else if (view.kind == Kind::Separation && moment.iteration() > 0)
        m_fields.placeBySeparation(moment);
    else
        arrange(view.kind == Kind::Grid ? nullptr : m_session.data()->placement);
}

void Inspector::arrange(const std::shared_ptr<const Placement>& placement) {
    m_view = choices().view();
    m_isArranged = true;
    const DatasetInfo& info = m_session.data()->info;
    const bool in3d =
        m_view.kind == Kind::Projection ? info.columns() == 3 : m_view.axes.size() == 3;
    m_bench.picturePanel->arrange(
        {placement, placement ? nullptr : std::make_shared<PixelGrid>(info)}, in3d);
    if (const auto saved = std::exchange(m_saved, std::nullopt))
        m_bench.picturePanel->restore(*saved,
                                      saved->show == kindNames.at(std::size_t(m_view.kind)));
    updateColouring();
}

void Inspector::chooseColour() {
    updateColouring();
    if (!m_fields.isBusy())
        m_colour = choices().colour();
}

void Inspector::updateColouring() {
    const Moment moment = m_session.timeline().moment();
    std::optional<RowField> field = choices().colour();
    // An image without clusters would be a blank rectangle.
    if (!field && m_view.kind == Kind::Grid && moment.k() == 0 && m_origin &&
        !m_origin->dataset().rowTotals.empty())
        field = RowField{RowField::Kind::Total};
    const Moment relevant = field && field->isOfRun() ? moment : Moment();
    const bool isSameMoment = std::exchange(m_colouredAt, relevant) == relevant;
    if (std::exchange(m_colouredBy, field) == field && isSameMoment)
        return;
    m_fields.colour(field, relevant);
    if (!field)
        m_bench.picturePanel->view().setColouring(nullptr);
}

} // namespace lloydscope
