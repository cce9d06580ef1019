#include "app/gui/Inspector.h"

#include "app/jobs/Session.h"
#include "widgets/Workbench.h"
#include "widgets/panels/ClusterProfilePanel.h"

namespace lloydscope {
namespace {

using Kind = ViewChoice::Kind;

/// The one of `fields` that is in `source` what `field` was in `earlier`.
std::optional<RowField> namesake(RowField field, const SourceInfo& earlier,
                                 const SourceInfo& source, const std::vector<RowField>& fields) {
    const bool isSame = earlier.dataset == source.dataset;
    const bool isNamed = field.kind == RowField::Kind::Annotation || !earlier.columnNames.empty();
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

Inspector::Inspector(Session& session, Workbench& bench, SourceOpener open)
    : QObject(&session), m_session(session), m_bench(bench), m_open(std::move(open)) {
    connect(&session, &Session::dataChanged, this, &Inspector::takeData);
    connect(&session, &Session::activityChanged, this, [this] {
        if (std::exchange(m_wasRunning, m_session.isRunning()) && !m_wasRunning)
            updateProfile();
    });
    connect(&session.timeline(), &Timeline::cleared, &m_profiles, &ProfileJobs::forgetRun);
    connect(&session.timeline(), &Timeline::changed, this, [this] {
        updateColouring();
        updateProfile();
    });

    PicturePanel* picture = bench.picturePanel;
    connect(&choices(), &PictureChoices::viewChosen, this, &Inspector::chooseView);
    connect(&choices(), &PictureChoices::colourChosen, this, &Inspector::chooseColour);
    connect(&m_fields, &FieldJobs::busyChanged, picture,
            [this, picture] { picture->setReading(m_fields.isBusy()); });
    connect(&m_fields, &FieldJobs::placed, this,
            [this](const std::shared_ptr<const Placement>& placement) { arrange({placement}); });
    connect(&m_fields, &FieldJobs::coloured, this,
            [this, picture](const std::shared_ptr<const Colouring>& colouring) {
                m_colour = choices().colour();
                picture->view().setColouring(colouring);
            });
    connect(&m_fields, &FieldJobs::placingFailed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        choices().setView(m_view);
    });
    connect(&m_fields, &FieldJobs::colouringFailed, this, [this](const QString& message) {
        m_bench.banner->showMessage(message);
        choices().setColour(m_colour);
        m_colouredBy = m_colour;
    });

    ClusterProfilePanel* profile = &bench.clusterPanel->profile();
    connect(bench.clusterPanel, &ClusterPanel::clusterChosen, this, &Inspector::updateProfile);
    connect(profile, &ClusterProfilePanel::columnChosen, this, [this](int column) {
        if (!m_session.data()->dataset)
            return;
        choices().setColour(RowField{RowField::Kind::Column, column});
        chooseColour();
    });
    connect(&m_profiles, &ProfileJobs::profiled, profile, &ClusterProfilePanel::setProfile);
    connect(&m_profiles, &ProfileJobs::failed, this, [this, profile](const QString& message) {
        m_bench.banner->showMessage(message);
        profile->clear();
    });
}

PictureChoices& Inspector::choices() const {
    return m_bench.picturePanel->choices();
}

void Inspector::takeData() {
    const std::shared_ptr<const OpenData> data = m_session.data();
    const bool hasSource = data && data->dataset;
    const auto origin =
        hasSource ? std::make_shared<DatasetOrigin>(data->dataset, m_open) : nullptr;
    m_fields.setOrigin(origin);
    m_profiles.setOrigin(origin);
    m_colouredBy.reset();
    const std::vector fields = hasSource ? fieldsOf(*data->dataset) : std::vector<RowField>();
    choices().offer(data ? &data->info : nullptr, fields);
    if (!data)
        return;
    m_bench.clusterPanel->profile().setColumns(data->info);

    const SourceInfo& source = data->info.source;
    const SourceInfo earlier = std::exchange(m_source, source);
    ViewChoice view{m_view.kind};
    for (const RowField axis : m_view.axes) {
        const auto same = namesake(axis, earlier, source, fields);
        if (same && !holdsText(source, *same))
            view.axes.push_back(*same);
    }
    if (SourceAddress(earlier) != SourceAddress(source) || view.axes.size() != m_view.axes.size())
        view = {source.grid().empty() ? Kind::Projection : Kind::Grid};
    choices().setView(view);
    choices().setColour(m_colour ? namesake(*m_colour, earlier, source, fields) : std::nullopt);

    m_view = {};
    m_colour.reset();
    if (choices().view().kind != Kind::Projection)
        chooseView();
    updateColouring();
}

void Inspector::chooseView() {
    const ViewChoice view = choices().view();
    m_fields.place(view.axes);
    if (view.kind == Kind::Grid)
        arrange({.grid = std::make_shared<PixelGrid>(m_session.data()->info)});
    else if (view.kind == Kind::Projection)
        arrange({});
}

void Inspector::arrange(const Arrangement& arrangement) {
    m_view = choices().view();
    const Timeline& timeline = m_session.timeline();
    m_bench.picturePanel->arrange(arrangement, timeline.history(), timeline.snapshot());
    updateColouring();
}

void Inspector::chooseColour() {
    updateColouring();
    if (!m_fields.isBusy())
        m_colour = choices().colour();
}

void Inspector::updateColouring() {
    const auto& data = m_session.data();
    std::optional<RowField> field = choices().colour();
    // An image without clusters would be a blank rectangle.
    if (!field && m_view.kind == Kind::Grid && m_session.timeline().snapshot().k() == 0 && data &&
        data->dataset && !data->dataset->rowTotals.empty())
        field = RowField{RowField::Kind::Total};
    if (std::exchange(m_colouredBy, field) == field)
        return;
    m_fields.colour(field);
    if (!field) {
        m_colour.reset();
        m_bench.picturePanel->view().setColouring(nullptr);
    }
}

void Inspector::updateProfile() {
    ClusterProfilePanel& panel = m_bench.clusterPanel->profile();
    const Snapshot& snapshot = m_session.timeline().snapshot();
    const std::optional<int> cluster = m_bench.clusterPanel->chosen();
    const auto& data = m_session.data();
    // A pass over the source would slow a run down, and be outdated before it ends.
    if (!cluster || *cluster >= snapshot.k() || !data || m_session.isRunning()) {
        m_profiles.abandon();
        panel.clear();
        return;
    }
    if (data->dataset) {
        panel.setReading();
        m_profiles.request(snapshot, *cluster);
    } else if (const auto saved = m_session.result().details; saved && !saved->means.empty()) {
        panel.setProfile(savedProfile(saved->means, snapshot, *cluster));
    } else {
        panel.clear();
    }
}

} // namespace lloydscope
