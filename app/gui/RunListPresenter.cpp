#include "app/gui/Presenters.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "widgets/Dialogs.h"
#include "widgets/Texts.h"

#include <QAction>
#include <QPushButton>

#include <algorithm>

namespace lloydscope {
namespace {

struct Trait {
    QString brief;
    QString whole;
    bool isDefault = false;
};

/// As many for every run, and in the same order.
QList<Trait> traitsOf(const KeptRun& run) {
    const DatasetInfo& info = run.data->info;
    const QString dataset = datasetName(info.source);
    QList<Trait> traits{{dataset.section('/', -1), "Data: " + dataset}};
    const auto add = [&](const std::string& label, const std::string& value, bool isDefault,
                         const std::string& brief) {
        traits.push_back({QString::fromStdString(brief),
                          QString::fromStdString(label + ": " + value), isDefault});
    };
    for (const ReadOption& option : readOptionTable()) {
        const std::string& value = info.source.reading.*option.member;
        add("--" + option.name, value, value.empty(), option.name + ' ' + value);
    }
    for (const RecipePart& part : recipeTable()) {
        const std::string& value = info.recipe.*part.member;
        const bool isNameEnough = part.member != &Recipe::weights && part.member != &Recipe::range;
        add(part.label, value, value == Recipe().*part.member,
            isNameEnough ? value : part.name + ' ' + value);
    }
    const Options& options = run.finished.run->options;
    const Method method = methodOf(options);
    const std::string way = methodName(method).toLower().toStdString();
    add("Method", way, method == Method::Default, way);
    for (const OptionSpec& spec : optionTable()) {
        const std::string value = spec.get(options);
        const bool isFlag = spec.type == OptionSpec::Type::Flag;
        const std::string label = QString::fromStdString(spec.label).toLower().toStdString();
        const bool isUsualSeeding = spec.name == "init" && options.init == Init::KMeansPlusPlus;
        if (spec.name != "k" && spec.name != "quick") {
            add(spec.label, isFlag ? (value == "true" ? "on" : "off") : value,
                value == spec.get({}) || isUsualSeeding,
                isFlag ? (value == "true" ? label : "no " + spec.name)
                       : formatText("{} {}", label, value));
        }
    }
    return traits;
}

RunEntry entryOf(const KeptRun& kept, const QList<bool>& differs, int depth) {
    const Run& run = *kept.finished.run;
    const QString name = QString::fromStdString(kept.name);
    const QString within = QString::fromStdString(kept.within().title);
    QStringList brief;
    QStringList lines{name, QString::fromStdString("K = " + formatCount(run.last.k()) + " on " +
                                                   formatCount(kept.data->info.rows(), "row") +
                                                   ", " + describeEnd(run))};
    if (kept.within()) {
        const qsizetype end = depth > 0 ? within.lastIndexOf(" of ") : -1;
        brief << within.left(end < 0 ? within.size() : end);
        lines << "Within " + within;
    }
    const QList<Trait> traits = traitsOf(kept);
    for (qsizetype index = 0; index < traits.size(); ++index) {
        if (traits[index].isDefault)
            continue;
        lines << traits[index].whole;
        if (differs[index])
            brief << traits[index].brief;
    }
    lines << (kept.savedIn.empty() ? QString("Not saved")
                                   : "Saved in " + QString::fromStdString(kept.savedIn));
    return {kept.number,     name, depth, run.last.k(), run.inertia(), brief.join(", "),
            lines.join('\n')};
}

void addWithin(QList<RunEntry>& entries, const RunList& list, const QList<bool>& differs,
               int parent, int depth) {
    for (const KeptRun& run : list.all()) {
        if ((list.find(run.within().parent) ? run.within().parent : 0) == parent) {
            entries << entryOf(run, differs, depth);
            addWithin(entries, list, differs, run.number, depth + 1);
        }
    }
}

class RunListPresenter : public Presenter, private RunListParts {
public:
    explicit RunListPresenter(const RunListParts& parts) : RunListParts(parts) {
        connect(&deeperAction, &QAction::triggered, this, &RunListPresenter::goDeeper);
        connect(&comparePanel, &ComparePanel::deeperRequested, this, [this] {
            viewState.chooseCluster(std::nullopt);
            deeperAction.trigger();
        });
        connect(&backAction, &QAction::triggered, this, [this] {
            banner.dismiss();
            if (const int parent = browser.within().parent; document.runs().find(parent))
                loader.showRun(parent);
            else
                loader.useAllRows();
        });
        connect(bench.backLink, &QPushButton::clicked, &backAction, &QAction::trigger);
        connect(bench.allRowsLink, &QPushButton::clicked, &loader, &Loader::useAllRows);
        connect(&loader, &Loader::wentDeeper, this, [this](int k) {
            runPanel.setK(k);
            bench.showPage(Workbench::Page::Picture);
        });

        connect(&runListPanel, &RunListPanel::runChosen, this, [this](int number) {
            banner.dismiss();
            loader.showRun(number);
        });
        connect(&runListPanel, &RunListPanel::renamed, &document.runs(), &RunList::rename);
        connect(&runListPanel, &RunListPanel::removalRequested, this,
                &RunListPresenter::askToRemove);

        connect(&document.runs(), &RunList::changed, this, &RunListPresenter::showRuns);
        connect(&activity, &Activity::changed, this, &RunListPresenter::showRuns);
        connect(&document, &Document::runChanged, this, &RunListPresenter::showRuns);
        connect(&browser, &SourceBrowser::recipeChanged, this, &RunListPresenter::showWithin);
        connect(&browser, &SourceBrowser::sourceChanged, this, &RunListPresenter::showWithin);
        connect(&viewState, &ViewState::selectionChanged, this, &RunListPresenter::enableActions);
        connect(&viewState, &ViewState::clusterChanged, this, &RunListPresenter::enableActions);
        showRuns();
    }

private:
    void showRuns() {
        const RunList& list = document.runs();
        const KeptRun* shown = document.shownRun();
        // A run that was clicked stays marked while its data is read.
        if (!activity.isReading() || list.empty())
            runListPanel.setRuns(entriesOf(list), shown ? shown->number : 0, list.unsaved());
        runListPanel.setEnabled(!activity.isRunning());
        showWithin();
    }

    void showWithin() {
        const RowChoice& within = browser.within();
        const KeptRun* parent = document.runs().find(within.parent);
        bench.withinBar->setText(within ? tr("Within %1: %2. All others get the label -1.")
                                              .arg(QString::fromStdString(within.title),
                                                   countText(std::ssize(*within.rows), "row"))
                                        : QString());
        if (parent) {
            const QFontMetrics metrics = bench.fontMetrics();
            bench.backLink->setText(
                plainCaption(tr("Back to %1")
                                 .arg(metrics.elidedText(QString::fromStdString(parent->name),
                                                         Qt::ElideRight, 12 * metrics.height()))));
        }
        bench.backLink->setVisible(parent != nullptr);
        bench.allRowsLink->setVisible(browser.source() != nullptr);
        enableActions();
    }

    void enableActions() {
        const bool isIdle = !activity.isRunning() && !activity.isReading();
        const auto& data = document.data();
        const RowChoice& within = browser.within();
        deeperAction.setEnabled(isIdle && data && data->source &&
                                (viewState.cluster() || viewState.selection()));
        backAction.setEnabled(isIdle && within &&
                              (browser.source() || document.runs().find(within.parent)));
        for (QPushButton* link : {bench.backLink, bench.allRowsLink})
            link->setEnabled(isIdle);
    }

    void goDeeper() {
        viewState.timeline().rest();
        attempt(banner, [this] { loader.goDeeper(viewState.cluster(), runPanel.options()); });
    }

    void askToRemove(int number) {
        const KeptRun* run = document.runs().find(number);
        if (!run)
            return;
        const auto remove = [this, number] { loader.removeRun(number); };
        const RunList& list = document.runs();
        QStringList losses;
        if (!run->isSafe()) {
            losses << (run->savedIn.empty()
                           ? tr("It has not been saved.")
                           : tr("It was in %1, which is gone or has changed since.")
                                 .arg(QString::fromStdString(run->savedIn)));
        }
        if (list.all().size() == 1 && !list.areAnnotationsSafe())
            losses << tr("The annotation is not saved, and goes with the last run.");
        if (losses.empty())
            remove();
        else
            askQuestion(bench.window(), tr("Remove %1?").arg(QString::fromStdString(run->name)),
                        losses.join(' '), {{"discard", tr("&Remove"), remove}});
    }
};

} // namespace

QList<RunEntry> entriesOf(const RunList& list) {
    QList<RunEntry> entries;
    if (list.empty())
        return entries;
    // What all runs share sets none apart.
    const QList<Trait> first = traitsOf(list.all().front());
    QList<bool> differs(first.size());
    for (const KeptRun& run : list.all()) {
        const QList<Trait> traits = traitsOf(run);
        for (qsizetype index = 0; index < first.size(); ++index)
            differs[index] = differs[index] || traits[index].whole != first[index].whole;
    }
    addWithin(entries, list, differs, 0, 0);
    return entries;
}

std::unique_ptr<Presenter> present(const RunListParts& parts) {
    return std::make_unique<RunListPresenter>(parts);
}

} // namespace lloydscope
