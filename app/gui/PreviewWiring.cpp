#include "app/gui/PreviewWiring.h"

#include "app/gui/SourceNames.h"
#include "core/data/Error.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/RowWeights.h"
#include "widgets/Workbench.h"

#include <QAction>
#include <QFileInfo>

namespace lloydscope {
namespace {

constexpr std::chrono::milliseconds typingPause(500);
constexpr const char* separator = "  ·  ";

QString shortTitle(const SourceInfo& source) {
    const QString file = QFileInfo(QString::fromStdString(source.file)).fileName();
    const QString dataset = datasetName(source);
    if (file.isEmpty() || dataset == "/")
        return file.isEmpty() ? dataset : file;
    return PreviewWiring::tr("%1 in %2").arg(dataset, file);
}

QStringList sourceFacts(const SourceInfo& source) {
    QStringList parts{shortTitle(source),
                      QString::fromStdString(formatCount(source.rows, "row") + " × " +
                                             formatCount(source.columns, "column"))};
    QStringList lengths;
    for (const Axis& axis : source.grid())
        lengths << QString::fromStdString(formatCount(axis.length));
    if (!lengths.empty())
        parts << PreviewWiring::tr("a grid of %1").arg(lengths.join(" × "));
    if (!source.layout.empty())
        parts << QString::fromStdString(source.layout);
    return parts;
}

QStringList recipeFacts(const DatasetInfo& info) {
    const Recipe& recipe = info.recipe;
    QStringList parts{recipe.prepare.empty()
                          ? PreviewWiring::tr("no preparation")
                          : QString::fromStdString(recipe.prepare).replace(',', ", ").simplified()};
    if (const auto used = std::ssize(info.preparation.columns); used < info.source.columns) {
        parts << QString::fromStdString(formatCount(used) + " of " +
                                        formatCount(info.source.columns, "column"));
    }
    if (recipe.within)
        parts << QString::fromStdString("within " + recipe.within.title);
    if (!recipe.range.empty())
        parts << QString::fromStdString("range " + recipe.range);
    if (!recipe.where.empty())
        parts << QString::fromStdString("rows where " + recipe.where);
    if (!info.preparation.fill.empty())
        parts << PreviewWiring::tr("gaps filled with the mean");
    if (recipe.keepsFill())
        parts << PreviewWiring::tr("fill values kept");
    if (recipe.isCosine())
        parts << PreviewWiring::tr("cosine");
    if (!recipe.weights.empty())
        parts << QString::fromStdString("weighted by " + recipe.weights);
    parts.first().prepend(PreviewWiring::tr("Recipe: "));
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

} // namespace

PreviewWiring::PreviewWiring(Session& session, const Exporter& exporter, Workbench& bench)
    : m_session(session), m_bench(bench) {
    m_verdictTimer.setSingleShot(true);
    m_verdictTimer.setInterval(typingPause);
    connect(&m_verdictTimer, &QTimer::timeout, this, &PreviewWiring::showVerdict);

    connect(&session, &Session::sourceChanged, this, &PreviewWiring::showSource);
    connect(&session, &Session::recipeChanged, this, &PreviewWiring::showRecipe);
    connect(&session, &Session::activityChanged, this, &PreviewWiring::showActivity);
    connect(&session, &Session::runStarted, this, [this] {
        if (m_bench.page() != Workbench::Page::Compare)
            showPicture();
    });
    connect(&session, &Session::runRecalled, this, [this] {
        if (isOnPreview())
            m_bench.showPage(Workbench::Page::Picture);
    });
    connect(&session, &Session::runReopened, this, &PreviewWiring::showPicture);
    connect(&session, &Session::runChanged, this, [this] {
        m_exportWarnings.clear();
        m_warnings.clear();
        m_bench.warnings->dismiss();
        showWarnings();
        showCaption();
    });
    connect(&session, &Session::refused, this, [this] {
        m_bench.showPage(Workbench::Page::Preview);
        showVerdict();
    });
    connect(&exporter, &Exporter::exported, this,
            [this](const QString&, const QStringList& warnings) {
                m_exportWarnings = warnings;
                showWarnings();
            });
    connectControls();
}

void PreviewWiring::connectControls() {
    const RecipePanel* panel = m_bench.previewPanel->recipePanel;
    connect(panel, &RecipePanel::recipeEdited, this, [this](Recipe recipe) {
        recipe.within = m_session.recipe().within;
        m_session.setRecipe(recipe);
    });
    connect(panel, &RecipePanel::runRequested, m_bench.runPanel->runAction(), &QAction::trigger);
    connect(panel, &RecipePanel::applyRequested, this, [this] {
        m_bench.banner->dismiss();
        m_session.applyRecipe();
    });
    connect(panel, &RecipePanel::readingChosen, this, [this](const ReadOptions& reading) {
        m_bench.banner->dismiss();
        m_session.chooseReading(reading);
    });
    connect(m_bench.previewPanel->columns, &ColumnModel::ticksEdited, this,
            [this](const std::vector<std::int32_t>& ticked) {
                Recipe recipe = m_session.recipe();
                recipe.columns = spellColumns(ticked, m_session.source()->overview.source);
                m_session.setRecipe(recipe);
                showVerdict();
            });
    connect(&m_bench, &Workbench::pageChanged, this, [this] {
        showCaption();
        showWarnings();
    });
    connect(m_bench.pageActions()[int(Workbench::Page::Picture)], &QAction::triggered, this,
            [this] {
                if (!m_session.holdsRun() && !m_session.isReading())
                    m_session.applyRecipe();
            });
}

void PreviewWiring::showSource() {
    const auto& source = m_session.source();
    PreviewPanel& preview = *m_bench.previewPanel;
    preview.setOverview(source ? std::shared_ptr<const Overview>(source, &source->overview)
                               : nullptr);
    if (source) {
        preview.recipePanel->setReading(source->overview.source, source->isText);
        preview.recipePanel->setSuggestion(source->suggestion);
    }
    // An example is there to be seen, and needs no thought about its columns.
    const bool isExample = source && source->address.file.empty();
    if (!m_session.isReturning())
        m_bench.showPage(isExample ? Workbench::Page::Picture : Workbench::Page::Preview);
    showRecipe();
    showActivity();
    showWarnings();
}

void PreviewWiring::showRecipe() {
    showCaption();
    if (!m_session.source())
        return;
    const Recipe& recipe = m_session.recipe();
    const SourceInfo& source = m_session.source()->overview.source;
    PreviewPanel& preview = *m_bench.previewPanel;
    // Its rows have a bar of their own.
    Recipe spelled = recipe;
    spelled.within = {};
    preview.recipePanel->setRecipe(spelled);
    preview.recipePanel->setCanApply(!m_session.isApplied() && !m_session.isReading());

    Recipe ticks;
    ticks.columns = recipe.columns;
    if (const auto columns = columnsOf(ticks, source))
        preview.columns->setTicked(*columns);
    Recipe range;
    range.range = recipe.range;
    if (const auto columns = columnsOf(range, source))
        preview.columns->setInRange(*columns);
    preview.columns->setWeightColumn(weightColumnOf(recipe, source));
    m_verdictTimer.start();
}

void PreviewWiring::showVerdict() {
    m_verdictTimer.stop();
    if (!m_session.source())
        return;
    QString memory;
    bool isShort = false;
    QString problem = m_session.refusal();
    try {
        const double needed = memoryNeeded(m_session.source()->overview, m_session.recipe());
        const double free = availableMemory();
        isShort = needed > free && !m_session.isApplied();
        memory = (isShort ? tr("Needs %1 of memory, but only %2 is free. Choose fewer rows or "
                               "columns.")
                          : tr("Needs %1 of memory; %2 is free."))
                     .arg(QString::fromStdString(formatBytes(needed)),
                          QString::fromStdString(formatBytes(free)));
    } catch (const Error& error) {
        if (problem.isEmpty())
            problem = QString::fromUtf8(error.what());
    }
    m_bench.previewPanel->recipePanel->setVerdict(memory, isShort, problem);
}

void PreviewWiring::showActivity() {
    PreviewPanel& preview = *m_bench.previewPanel;
    const bool isReading = m_session.isReading();
    const bool lacksSource = m_session.data() && !m_session.data()->dataset;
    preview.setPlaceholder(isReading     ? tr("Reading…")
                           : lacksSource ? tr("The run's source is not at hand.")
                                         : tr("Pick a dataset in the tree."));
    preview.recipePanel->setCanApply(!m_session.isApplied() && !isReading);
    if (const auto& source = m_session.source(); source && !isReading)
        preview.recipePanel->setReading(source->overview.source, source->isText);
    showVerdict();
    showCaption();
}

void PreviewWiring::showCaption() {
    QStringList parts;
    if (isOnPreview()) {
        if (m_session.source())
            parts = sourceFacts(m_session.source()->overview.source);
    } else if (const auto& data = m_session.data()) {
        parts = QStringList{shortTitle(data->info.source)} + recipeFacts(data->info);
        if (m_session.source() && !m_session.isApplied())
            parts << tr("Run will use what Preview shows instead");
    }
    m_bench.setCaption(parts.join(separator));
}

void PreviewWiring::showWarnings() {
    QStringList warnings = m_exportWarnings;
    if (!isOnPreview() || m_session.isSourceLoaded()) {
        warnings += m_session.warnings();
    } else if (m_session.source()) {
        for (const std::string& note : m_session.source()->overview.source.notes)
            warnings << QString::fromStdString(note);
    }
    if (std::exchange(m_warnings, warnings) != warnings)
        m_bench.warnings->showMessage(warnings.join('\n'));
}

void PreviewWiring::showPicture() {
    m_bench.showPage(Workbench::Page::Picture);
    // So that the arrow keys step, rather than move through a field.
    m_bench.picturePanel->view().setFocus();
}

bool PreviewWiring::isOnPreview() const {
    return m_bench.page() == Workbench::Page::Preview;
}

} // namespace lloydscope
