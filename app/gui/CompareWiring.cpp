#include "app/gui/CompareWiring.h"

#include "app/gui/Inspector.h"
#include "app/jobs/Session.h"
#include "widgets/Workbench.h"

namespace lloydscope {
namespace {

/// A list could not show the genes of a cell, none of which is a grouping anyway.
constexpr int mostColumns = 200;

QString keyOf(const KeptRun& run) {
    return "run:" + QString::number(run.number);
}

QString titleOf(const KeptRun& run) {
    const Run& whole = *run.finished.run;
    QString title = QString::fromStdString(run.name);
    if (run.iteration < whole.iterations())
        title += CompareWiring::tr(", at iteration %1").arg(run.iteration);
    return title;
}

} // namespace

CompareWiring::CompareWiring(Session& session, Workbench& bench, const Inspector& inspector)
    : m_session(session), m_bench(bench), m_panel(*bench.comparePanel), m_inspector(inspector) {
    m_soon.setSingleShot(true);
    connect(&m_soon, &QTimer::timeout, this, &CompareWiring::update);
    const auto soon = [this] { m_soon.start(); };
    connect(&session, &Session::runChanged, this, soon);
    connect(&session.runs(), &RunList::changed, this, [this] {
        if (m_session.runs().empty())
            m_choice.clear();
        m_soon.start();
    });
    connect(&session.timeline(), &Timeline::changed, this, soon);
    connect(&inspector, &Inspector::originChanged, this, soon);
    connect(&bench, &Workbench::pageChanged, this, &CompareWiring::update);
    connect(&session, &Session::dataClosing, this, [this] {
        m_jobs.abandon();
        m_asked = {};
        show(nullptr);
    });
    connect(&session, &Session::selectionChanged, this,
            [this] { m_panel.setSelection(m_session.selection()); });

    connect(&m_panel, &ComparePanel::offerChosen, this, &CompareWiring::choose);
    connect(&m_panel, &ComparePanel::cellClicked, this,
            [this](int first, int second) { m_jobs.select(m_panel.comparison(), first, second); });
    connect(&m_panel, &ComparePanel::selectionDropped, this, [this] { m_session.select(nullptr); });
    connect(&m_jobs, &CompareJobs::compared, this, &CompareWiring::show);
    connect(&m_jobs, &CompareJobs::selected, &session, &Session::select);
    connect(&m_jobs, &CompareJobs::failed, this,
            [this](const QString& message) { show(nullptr, message); });
    connectViews();
}

void CompareWiring::choose(const QString& key) {
    m_choice = key;
    m_soon.start();
}

bool CompareWiring::isSettled() const {
    return !m_soon.isActive() && std::ranges::all_of(m_panel.views(), &PictureView::isComplete);
}

void CompareWiring::connectViews() {
    PictureView* main = &m_bench.picturePanel->view();
    connect(main, &PictureView::arranged, this, &CompareWiring::arrange);
    for (int side = 0; side < 2; ++side) {
        PictureView* view = m_panel.views()[side];
        const PictureJobs* jobs = &m_pictures[side];
        connect(view, &PictureView::frameWanted, jobs, &PictureJobs::draw);
        connect(view, &PictureView::frameUnwanted, jobs, &PictureJobs::abandonDrawing);
        connect(jobs, &PictureJobs::drawn, view, &PictureView::setFrame);
        connect(jobs, &PictureJobs::traced, view, &PictureView::setPaths);
        connect(jobs, &PictureJobs::failed, m_bench.banner, &Banner::showMessage);
        connect(main, &PictureView::lookChanged, this, [main, view] { view->follow(*main); });
        connect(view, &PictureView::lookChanged, this,
                [main, view, other = m_panel.views()[1 - side]] {
                    main->follow(*view);
                    other->follow(*view);
                });
    }
}

std::vector<RowField> CompareWiring::fields() const {
    std::vector<RowField> found;
    if (!m_inspector.origin())
        return found;
    const SourceInfo& source = m_inspector.origin()->source();
    // Text is the likelier to be groups.
    for (const bool isText : {true, false}) {
        for (int index = 0; index < std::ssize(source.annotations); ++index) {
            if (source.annotations[index].isText == isText && index != source.rowNames)
                found.push_back({RowField::Kind::Annotation, index});
        }
    }
    if (source.subject == Subject::Table && source.columns <= mostColumns) {
        for (int column = 0; column < source.columns; ++column)
            found.push_back({RowField::Kind::Column, column});
    }
    return found;
}

QList<ComparePanel::Offer> CompareWiring::offers(const KeptRun& first) const {
    QList<ComparePanel::Offer> all;
    for (const KeptRun& run : m_session.runs().all()) {
        if (&run != &first && haveSameRows(run.data->info.source, first.data->info.source))
            all.push_back({keyOf(run), titleOf(run), true});
    }
    for (const RowField field : fields()) {
        const SourceInfo& source = m_inspector.origin()->source();
        all.push_back({QString::fromStdString(fieldKey(source, field)),
                       QString::fromStdString(fieldName(source, field))});
    }
    return all;
}

QString CompareWiring::keyAmong(const QList<ComparePanel::Offer>& offers,
                                const KeptRun& first) const {
    const KeptRun* before = m_session.runs().latest(first.number);
    for (const QString& key : {m_choice, before ? keyOf(*before) : QString()}) {
        if (std::ranges::count(offers, key, &ComparePanel::Offer::key) > 0)
            return key;
    }
    return offers.value(0).key;
}

void CompareWiring::update() {
    m_soon.stop();
    const KeptRun* first = m_session.shownRun();
    const QList<ComparePanel::Offer> all = first ? offers(*first) : QList<ComparePanel::Offer>();
    const bool isInSight = m_bench.page() == Workbench::Page::Compare;
    if (!isInSight || all.empty()) {
        m_jobs.abandon();
        m_panel.setTraces({});
        if (std::exchange(m_asked, {}) != Question())
            show(nullptr);
        if (!isInSight)
            return;
        m_panel.setPlaceholder(
            first ? tr("There is nothing to compare %1 with yet.\nRun again with another K, seed "
                       "or recipe: every run stays in the list.")
                        .arg(QString::fromStdString(first->name))
            : m_session.runs().empty() ? tr("There is no run to compare yet.")
                                       : tr("Click a run in the list."));
        return;
    }
    const QString key = keyAmong(all, *first);
    m_panel.setPlaceholder({});
    m_panel.setOffers(
        tr("%1, K = %2").arg(titleOf(*first), QString::number(first->finished.run->last.k())), all,
        key);
    ask(*first, key);
}

void CompareWiring::ask(const KeptRun& first, const QString& key) {
    const KeptRun* second =
        key.startsWith("run:") ? m_session.runs().find(key.mid(4).toInt()) : nullptr;
    const auto& origin = m_inspector.origin();
    const Question question{{first.revision, second ? second->revision : 0},
                            {first.iteration, second ? second->iteration : 0},
                            key,
                            second ? nullptr : origin.get()};
    showTraces(first, second);
    const Question earlier = std::exchange(m_asked, question);
    if (earlier == question)
        return;
    // Through a run's iterations, the last picture stays until the next is there.
    if (earlier.key != key || earlier.revisions != question.revisions)
        show(nullptr, tr("Comparing…"));
    if (second)
        m_jobs.compare(first, *second);
    else if (const auto field = findField(origin->source(), fields(), key.toStdString()))
        m_jobs.compare(first, origin, *field);
}

void CompareWiring::showTraces(const KeptRun& first, const KeptRun* second) {
    using Role = ComparePanel::Trace::Role;
    QList<ComparePanel::Trace> traces;
    const auto add = [&](Role role, const KeptRun& run) {
        traces.push_back({role, QString::fromStdString(run.name), run.finished.run->history});
    };
    for (const KeptRun& run : m_session.runs().all()) {
        if (&run != &first && &run != second &&
            run.data->info.contentHash == first.data->info.contentHash)
            add(Role::Other, run);
    }
    if (second)
        add(Role::Second, *second);
    add(Role::First, first);
    m_panel.setTraces(traces);
}

void CompareWiring::show(std::shared_ptr<const Comparison> comparison, const QString& note) {
    m_panel.setComparison(std::move(comparison), note);
    arrange();
}

void CompareWiring::arrange() {
    const PictureView& main = m_bench.picturePanel->view();
    const auto& comparison = m_panel.comparison();
    const Arrangement shown = m_asked != Question() ? main.picture().arrangement : Arrangement();
    for (int side = 0; side < 2; ++side) {
        PictureView& view = *m_panel.views()[side];
        const Arrangement& own = view.picture().arrangement;
        if (own.placement != shown.placement || own.grid != shown.grid)
            view.arrange(shown, main.picture().rows);
        view.follow(main);
    }
    std::shared_ptr<const Placement> second = shown.placement;
    if (comparison && second && !comparison->sharesMatrix) {
        // Its centroids are of another space, so they go to their members' means.
        const auto plain = std::make_shared<Placement>(*second);
        plain->projection.reset();
        second = comparison->isWithAnnotation || !plain->rows.empty() ? nullptr : plain;
    }
    m_pictures[0].trace(shown.placement, comparison ? comparison->first.moment : Moment());
    m_pictures[1].trace(second, comparison ? comparison->second.moment : Moment());
}

} // namespace lloydscope
