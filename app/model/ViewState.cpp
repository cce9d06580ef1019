#include "app/model/ViewState.h"

#include "app/model/ViewJobs.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lloydscope {
namespace {

/// About ten milliseconds' worth.
constexpr std::int64_t movesPerSlice = 2'000'000;

/// A whole run plays in about twelve seconds, unless that would blur or drag.
double millisecondsPerStep(const History& history) {
    return std::clamp(12'000 / (history.passes() + history.iterations()), 60, 700);
}

double millisecondsPerSeed(int steps) {
    return std::clamp(6000 / steps, 100, 900);
}

/// In the order of ViewChoice::Kind.
constexpr std::array viewNames{"projection", "separation", "embedding", "fields", "grid", "map"};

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

Timeline::Timeline(Scheduler& scheduler) : m_labeller(scheduler) {
    m_playback.setInterval(25);
    connect(&m_playback, &QTimer::timeout, this, &Timeline::play);
    connect(&m_winding, &QTimer::timeout, this, &Timeline::wind);
    connect(&m_labeller, &Lane::failed, this, [this](const QString& message) {
        rest();
        emit failed(message);
    });
}

Moment Timeline::moment() const {
    return m_pass > 0 ? m_target.atPass(m_pass, m_ofPass) : m_target.at(iteration());
}

int Timeline::position() const {
    return (m_pass > 0        ? m_pass - history().passes()
            : iteration() > 0 ? iteration()
                              : iterations()) -
           m_lead;
}

std::optional<int> Timeline::seedsChosen() const {
    return m_lead > 0 ? std::optional(history().step(1).k + 1 - m_lead) : std::nullopt;
}

void Timeline::clear() {
    setPlaying(false);
    aimAtPass(0);
    m_winding.stop();
    m_target = {};
    m_snapshot = std::make_shared<Snapshot>();
    m_pass = 0;
    m_ofPass.reset();
    m_seedSteps = m_targetLead = m_lead = 0;
    m_isHeld = false;
    m_glideOnArrival = 0;
    setGlide(0);
    emit cleared();
    emit changed();
}

void Timeline::setSeedSteps(int steps) {
    m_seedSteps = steps;
    if (m_targetLead > steps)
        goTo(firstPosition());
}

void Timeline::extend(History history) {
    take(m_target.extended(std::move(history)));
}

void Timeline::complete(const std::shared_ptr<const Run>& run) {
    const bool follows = (showsEnd() && !m_isHeld) || !run->history.canStep();
    m_target = m_target.extended(run->history, {run, &run->last});
    if (follows) {
        m_target = m_target.at(run->last.iteration);
        *m_snapshot = run->last;
        m_pass = 0;
        m_ofPass.reset();
        m_winding.stop();
    } else if (m_isHeld) {
        take(m_target);
        return;
    }
    emit changed();
}

void Timeline::show(int position) {
    setPlaying(false);
    if (history().canStep())
        goTo(std::clamp(position, firstPosition(), iterations()));
}

void Timeline::step(int direction) {
    setPlaying(false);
    const int first = m_target.firstPosition();
    const int from = targetPosition();
    const bool isUpdated = m_glideOnArrival > 0;
    const bool isAmongSeeds = from < first || (from == first && direction < 0 && !isUpdated);
    if (!m_halfSteps || !history().canStep() || isAmongSeeds)
        show(from + direction);
    else if (direction > 0)
        goTo(isUpdated ? from + 1 : from, isUpdated || showsEnd() ? 0 : 1);
    else
        goTo(isUpdated ? from : from - 1, isUpdated ? 0 : 1);
}

void Timeline::setHalfSteps(bool halfSteps) {
    m_halfSteps = halfSteps;
    if (!halfSteps)
        setGlide(m_glideOnArrival = 0);
}

void Timeline::setPlaying(bool playing) {
    playing = playing && history().canStep() && iterations() > firstPosition();
    if (playing == isPlaying())
        return;
    if (playing) {
        m_playback.start();
        m_sinceArrival.start();
        goTo(showsEnd() ? firstPosition() : targetPosition());
    } else {
        m_playback.stop();
        setGlide(m_glideOnArrival = m_halfSteps && m_glide > 0 && !isLabelling() ? 1 : 0);
    }
    emit playingChanged(playing);
}

void Timeline::rest() {
    setPlaying(false);
    while (isWinding())
        wind();
    if (isLabelling()) {
        aimAtPass(m_pass);
        m_targetLead = m_lead;
        m_glideOnArrival = m_glide;
    }
}

int Timeline::targetPosition() const {
    return (m_targetPass > 0 ? m_targetPass - history().passes() : m_target.iteration()) -
           m_targetLead;
}

void Timeline::take(Moment longer) {
    const bool follows = (showsEnd() || m_isHeld) && longer.history().canStep();
    m_target =
        follows ? longer.at(m_isHeld ? 1 : longer.history().iterations()) : std::move(longer);
    if (isWinding() || (m_targetPass == 0 && m_target.iteration() != iteration()))
        wind();
    else
        emit changed();
}

void Timeline::goTo(int position, double glide) {
    m_isHeld = false;
    m_glideOnArrival = glide;
    m_targetLead = std::max(m_target.firstPosition() - position, 0);
    position += m_targetLead;
    aimAtPass(m_target.passAt(position));
    // Winding goes on meanwhile, since views may show the snapshot that it has left halfway.
    if (isLabelling())
        return;
    if (m_targetPass > 0) {
        m_winding.stop();
    } else {
        m_target = m_target.at(position);
        if (position != iteration() || isWinding()) {
            wind();
            return;
        }
    }
    if (m_lead != m_targetLead)
        arrive();
    else
        setGlide(glide);
}

void Timeline::aimAtPass(int pass) {
    if (std::exchange(m_targetPass, pass) == pass)
        return;
    m_labeller.abandon();
    if (isLabelling())
        label();
    else
        emit labelling(0);
}

void Timeline::label() {
    m_labeller.start(
        [run = m_target, position = targetPosition() + m_targetLead,
         dataset = m_dataset](Monitor& monitor) {
            return momentAt(run, position, dataset.get(), monitor).snapshot(monitor);
        },
        [this](const std::shared_ptr<const Snapshot>& snapshot) {
            m_pass = m_targetPass;
            m_ofPass = snapshot;
            arrive();
            emit labelling(0);
        });
    emit labelling(m_targetPass);
}

void Timeline::wind() {
    m_target.approach(*m_snapshot, movesPerSlice);
    if (m_snapshot->iteration != m_target.iteration()) {
        m_winding.start();
        return;
    }
    m_pass = 0;
    m_ofPass.reset();
    arrive();
}

void Timeline::arrive() {
    m_winding.stop();
    m_sinceArrival.start();
    // Winding may end while a pass is awaited, which is when its seeds arrive too.
    m_lead = isLabelling() ? 0 : m_targetLead;
    const bool glides = std::exchange(m_glide, m_glideOnArrival) != m_glideOnArrival;
    emit changed();
    if (glides)
        emit glided(m_glide);
}

void Timeline::setGlide(double share) {
    if (std::exchange(m_glide, share) != share)
        emit glided(share);
}

void Timeline::play() {
    if (isWinding() || isLabelling())
        return;
    if (showsEnd()) {
        setPlaying(false);
        return;
    }
    // In half-steps the centroids rest before and after their glide, so that each half is seen.
    const double period = m_lead > 0 ? millisecondsPerSeed(m_seedSteps)
                                     : millisecondsPerStep(history()) * (m_halfSteps ? 2.5 : 1);
    const double time = double(m_sinceArrival.elapsed()) / period;
    if (time >= 1) {
        goTo(targetPosition() + 1);
        return;
    }
    if (m_lead > 0)
        return;
    const double share = m_halfSteps ? std::clamp((time - 0.35) / 0.35, 0.0, 1.0) : time;
    setGlide(m_halfSteps ? share * share * (3 - 2 * share) : share);
}

const char* PictureContent::viewName() const {
    return viewNames.at(std::size_t(view.kind));
}

void PictureContent::describe(SavedView& saved) const {
    saved.show = viewName();
    saved.embedding = view.embedding;
    saved.valuesFrom = values;
    for (const RowField axis : view.axes)
        saved.axes.push_back(fieldKey(source, axis));
    saved.colour = colour ? fieldKey(source, *colour) : "";
}

void PictureContent::restore(const SavedView& saved, const SourceInfo& other,
                             const std::vector<RowField>& fields) {
    view = {.embedding = saved.embedding};
    if (const auto name = std::ranges::find(viewNames, saved.show); name != viewNames.end())
        view.kind = ViewChoice::Kind(name - viewNames.begin());
    for (const std::string& key : saved.axes) {
        if (const auto axis = findField(other, fields, key))
            view.axes.push_back(*axis);
    }
    if (view.kind == ViewChoice::Kind::Fields && view.axes.size() < 2)
        view = {};
    colour = findField(other, fields, saved.colour);
    source = other;
}

void PictureContent::carryOver(const SourceInfo& other, const std::vector<RowField>& fields) {
    const SourceInfo earlier = std::exchange(source, other);
    const std::vector<RowField> axes = std::exchange(view.axes, {});
    for (const RowField axis : axes) {
        const auto same = namesake(axis, earlier, source, fields);
        if (same && !holdsText(source, *same))
            view.axes.push_back(*same);
    }
    if (view.axes.size() != axes.size())
        view = {};
    colour = colour ? namesake(*colour, earlier, source, fields) : std::nullopt;
    colouredBy.reset();
}

ViewState::ViewState(Scheduler& scheduler, Document& document) : m_timeline(scheduler) {
    connect(&document, &Document::historyCleared, &m_timeline, &Timeline::clear);
    connect(&document, &Document::historyHeld, &m_timeline, &Timeline::holdAtStart);
    connect(&document, &Document::historyExtended, &m_timeline, &Timeline::extend);
    connect(&document, &Document::historyCompleted, this,
            [this](const std::shared_ptr<const Run>& run, int iteration) {
                m_timeline.complete(run);
                if (iteration > 0)
                    m_timeline.show(iteration);
            });
    connect(&m_timeline, &Timeline::cleared, &document, &Document::namesChanged);
    connect(&m_timeline, &Timeline::changed, this, [this, &document] {
        // Files and comparisons take only iterations, so a run at a pass counts at its end.
        document.noteIteration(m_timeline.pass() > 0 ? m_timeline.iterations()
                                                     : m_timeline.iteration());
    });
    connect(&document, &Document::dataChanged, this, [this, &document] {
        m_timeline.setDataset(document.data() ? document.data()->dataset : nullptr);
    });
    connect(&document, &Document::dataClosing, this, [this] {
        m_timeline.setDataset(nullptr);
        testGroups(std::nullopt);
        select(nullptr);
        pickRow(std::nullopt);
    });
    connect(&document.runs(), &RunList::changed, this, [this, &document] {
        if (document.runs().empty())
            compareWith({});
    });
}

void ViewState::setKeywords(Keywords keywords) {
    if (!std::exchange(m_keywords, std::move(keywords)).empty() || !m_keywords.empty())
        emit keywordsChanged();
}

void ViewState::testGroups(std::optional<Moment> groups) {
    m_testedGroups.swap(groups);
    if (m_testedGroups != groups)
        emit testedChanged();
}

void ViewState::chooseCluster(std::optional<int> cluster) {
    if (std::exchange(m_cluster, cluster) != cluster)
        emit clusterChanged();
}

void ViewState::pickRow(std::optional<std::int64_t> row) {
    if (std::exchange(m_row, row) != row)
        emit rowChanged();
}

void ViewState::select(std::shared_ptr<const RowMask> rows) {
    m_selection.swap(rows);
    if (m_selection != rows)
        emit selectionChanged();
}

void ViewState::setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
    m_origin = std::move(origin);
    emit originChanged();
}

void ViewState::compareWith(const QString& key) {
    if (std::exchange(m_comparedWith, key) != key)
        emit comparedWithChanged();
}

void ViewState::restore(const SavedView& saved) {
    emit restoring(saved);
    compareWith(QString::fromStdString(saved.comparedWith));
    if (saved.cluster >= 0)
        chooseCluster(saved.cluster);
}

} // namespace lloydscope
