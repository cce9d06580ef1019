#include "app/gui/Presenters.h"
#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/prepare/Selection.h"
#include "widgets/Texts.h"

#include <QAction>
#include <QFileInfo>

#include <utility>

namespace lloydscope {
namespace {

constexpr std::chrono::milliseconds typingPause(500);
constexpr const char* separator = "  ·  ";

QString shortTitle(const SourceInfo& source) {
    const QString file = QFileInfo(QString::fromStdString(source.file)).fileName();
    const QString dataset = datasetName(source);
    if (file.isEmpty() || dataset == "/")
        return file.isEmpty() ? dataset : file;
    return QObject::tr("%1 in %2").arg(dataset, file);
}

QStringList sourceFacts(const SourceInfo& source) {
    QStringList parts{shortTitle(source),
                      countText(source.rows, "row") + " × " + countText(source.columns, "column")};
    QStringList lengths;
    for (const Axis& axis : source.grid())
        lengths << countText(axis.length);
    if (!lengths.empty())
        parts << QObject::tr("a grid of %1").arg(lengths.join(" × "));
    if (!source.layout.empty())
        parts << QString::fromStdString(source.layout);
    return parts;
}

QStringList recipeFacts(const DatasetInfo& info) {
    const Recipe& recipe = info.recipe;
    QStringList parts{recipe.prepare.empty()
                          ? QObject::tr("no preparation")
                          : QString::fromStdString(recipe.prepare).replace(',', ", ").simplified()};
    if (const auto used = std::ssize(info.preparation.columns); used < info.source.columns)
        parts << countText(used) + " of " + countText(info.source.columns, "column");
    if (recipe.within)
        parts << QString::fromStdString("within " + recipe.within.title);
    if (!recipe.range.empty())
        parts << QString::fromStdString("range " + recipe.range);
    if (!recipe.where.empty())
        parts << QString::fromStdString("rows where " + recipe.where);
    if (!info.preparation.fill.empty())
        parts << QObject::tr("gaps filled with the mean");
    if (recipe.keepsFill())
        parts << QObject::tr("fill values kept");
    if (recipe.isCosine())
        parts << QObject::tr("cosine");
    if (!recipe.weights.empty())
        parts << QString::fromStdString("weighted by " + recipe.weights);
    parts.first().prepend(QObject::tr("Recipe: "));
    return parts;
}

/// None for a text that is wrong, which the verdict explains.
std::optional<std::vector<std::int32_t>> columnsOf(const Recipe& recipe, const SourceInfo& source) {
    try {
        return chosenColumns(recipe, source);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<int> weightColumnOf(const Recipe& recipe, const SourceInfo& source) {
    try {
        return prepare::weightColumn(recipe, source);
    } catch (const Error&) {
        return std::nullopt;
    }
}

class PreviewPresenter : public Presenter, private PreviewParts {
public:
    explicit PreviewPresenter(const PreviewParts& parts) : PreviewParts(parts) {
        m_verdictTimer.setSingleShot(true);
        m_verdictTimer.setInterval(typingPause);
        connect(&m_verdictTimer, &QTimer::timeout, this, &PreviewPresenter::showVerdict);

        connect(&browser, &SourceBrowser::sourceChanged, this, &PreviewPresenter::showSource);
        connect(&browser, &SourceBrowser::recipeChanged, this, &PreviewPresenter::showRecipe);
        connect(&activity, &Activity::changed, this, &PreviewPresenter::showActivity);
        const auto showNewRun = [this] {
            if (bench.page() != Workbench::Page::Compare &&
                bench.page() != Workbench::Page::Markers)
                showPicture();
        };
        connect(&document, &Document::runStarted, this, showNewRun);
        connect(&loader, &Loader::labelled, this, showNewRun);
        connect(&loader, &Loader::runRecalled, this, [this] {
            if (isOnPreview())
                bench.showPage(Workbench::Page::Picture);
        });
        connect(&loader, &Loader::runReopened, this, &PreviewPresenter::showPicture);
        connect(&document, &Document::runChanged, this, [this] {
            m_exportWarnings.clear();
            m_warnings.clear();
            bench.warnings->dismiss();
            showWarnings();
            showCaption();
        });
        connect(&loader, &Loader::refused, this, [this] {
            bench.showPage(Workbench::Page::Preview);
            showVerdict();
        });
        connect(&exporter, &Exporter::exported, this,
                [this](const QString&, const QStringList& warnings) {
                    m_exportWarnings = warnings;
                    showWarnings();
                });
        connectControls();
    }

private:
    void connectControls() {
        const RecipePanel* panel = previewPanel.recipePanel;
        connect(panel, &RecipePanel::recipeEdited, this, [this](Recipe recipe) {
            recipe.within = browser.recipe().within;
            browser.setRecipe(recipe);
        });
        connect(previewPanel.quality, &QualityView::whereEdited, this,
                [this](const QString& where) {
                    Recipe recipe = browser.recipe();
                    recipe.where = where.toStdString();
                    browser.setRecipe(recipe);
                });
        connect(panel, &RecipePanel::runRequested, runPanel.runAction(), &QAction::trigger);
        connect(panel, &RecipePanel::applyRequested, this, [this] {
            banner.dismiss();
            loader.applyRecipe();
        });
        connect(panel, &RecipePanel::readingChosen, this, [this](const ReadOptions& reading) {
            banner.dismiss();
            browser.chooseReading(reading);
        });
        connect(previewPanel.columns, &ColumnModel::ticksEdited, this,
                [this](const std::vector<std::int32_t>& ticked) {
                    Recipe recipe = browser.recipe();
                    recipe.columns = spellColumns(ticked, browser.source()->overview.source);
                    browser.setRecipe(recipe);
                    showVerdict();
                });
        connect(&bench, &Workbench::pageChanged, this, [this] {
            showCaption();
            showWarnings();
        });
        connect(bench.pageActions()[int(Workbench::Page::Picture)], &QAction::triggered, this,
                [this] {
                    if (!document.holdsRun() && !activity.isReading())
                        loader.applyRecipe();
                });
    }

    void showSource() {
        const auto& source = browser.source();
        previewPanel.setOverview(source ? std::shared_ptr<const Overview>(source, &source->overview)
                                        : nullptr);
        if (source) {
            previewPanel.recipePanel->setReading(source->overview.source, source->isText);
            previewPanel.recipePanel->setSuggestion(source->suggestion);
        }
        // An example is there to be seen, and needs no thought about its columns.
        const bool isExample = source && source->address.file.empty();
        if (!browser.isReturning())
            bench.showPage(isExample ? Workbench::Page::Picture : Workbench::Page::Preview);
        showRecipe();
        showActivity();
        showWarnings();
    }

    void showRecipe() {
        showCaption();
        if (!browser.source())
            return;
        const Recipe& recipe = browser.recipe();
        const SourceInfo& source = browser.source()->overview.source;
        // Its rows have a bar of their own.
        Recipe spelled = recipe;
        spelled.within = {};
        previewPanel.recipePanel->setRecipe(spelled);
        previewPanel.quality->setWhere(QString::fromStdString(recipe.where));
        previewPanel.recipePanel->setCanApply(!browser.isApplied() && !activity.isReading());

        Recipe ticks;
        ticks.columns = recipe.columns;
        if (const auto columns = columnsOf(ticks, source))
            previewPanel.columns->setTicked(*columns);
        Recipe range;
        range.range = recipe.range;
        if (const auto columns = columnsOf(range, source))
            previewPanel.columns->setInRange(*columns);
        previewPanel.columns->setWeightColumn(weightColumnOf(recipe, source));
        m_verdictTimer.start();
    }

    void showVerdict() {
        m_verdictTimer.stop();
        if (!browser.source())
            return;
        QString memory;
        bool isShort = false;
        QString problem = browser.refusal();
        try {
            const double needed = memoryNeeded(browser.source()->overview, browser.recipe());
            const double free = availableMemory();
            isShort = needed > free && !browser.isApplied();
            memory = (isShort ? tr("Needs %1 of memory, but only %2 is free. Choose fewer rows or "
                                   "columns.")
                              : tr("Needs %1 of memory; %2 is free."))
                         .arg(QString::fromStdString(formatBytes(needed)),
                              QString::fromStdString(formatBytes(free)));
        } catch (const Error& error) {
            if (problem.isEmpty())
                problem = QString::fromUtf8(error.what());
        }
        previewPanel.recipePanel->setVerdict(memory, isShort, problem);
    }

    void showActivity() {
        const bool isReading = activity.isReading();
        const bool lacksSource = document.data() && !document.data()->dataset;
        previewPanel.setPlaceholder(isReading     ? tr("Reading…")
                                    : lacksSource ? tr("The run's source is not at hand.")
                                                  : tr("Pick a dataset in the tree."));
        previewPanel.recipePanel->setCanApply(!browser.isApplied() && !isReading);
        if (const auto& source = browser.source(); source && !isReading)
            previewPanel.recipePanel->setReading(source->overview.source, source->isText);
        showVerdict();
        showCaption();
    }

    void showCaption() {
        QStringList parts;
        if (isOnPreview()) {
            if (browser.source())
                parts = sourceFacts(browser.source()->overview.source);
        } else if (const auto& data = document.data()) {
            parts = QStringList{shortTitle(data->info.source)} + recipeFacts(data->info);
            if (browser.source() && !browser.isApplied())
                parts << tr("Run will use what Preview shows instead");
        }
        bench.setCaption(parts.join(separator));
    }

    void showWarnings() {
        QStringList warnings = m_exportWarnings;
        if (!isOnPreview() || browser.isSourceLoaded()) {
            warnings += document.warnings();
        } else if (browser.source()) {
            for (const std::string& note : browser.source()->overview.source.notes)
                warnings << QString::fromStdString(note);
        }
        if (std::exchange(m_warnings, warnings) != warnings)
            bench.warnings->showMessage(warnings.join('\n'));
    }

    void showPicture() {
        bench.showPage(Workbench::Page::Picture);
        // So that the arrow keys step, rather than move through a field.
        picturePanel.view().setFocus();
    }

    bool isOnPreview() const { return bench.page() == Workbench::Page::Preview; }

    /// Holds back the verdict while a user types, since half a word is always wrong.
    QTimer m_verdictTimer;
    QStringList m_exportWarnings;
    /// The last that were shown, which do not come back once dismissed.
    QStringList m_warnings;
};

} // namespace

std::unique_ptr<Presenter> present(const PreviewParts& parts) {
    return std::make_unique<PreviewPresenter>(parts);
}

} // namespace lloydscope
