#include "app/model/RunList.h"

#include "app/command/Command.h"
#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/export/Annotate.h"
#include "core/pipeline/PreparedData.h"

#include <algorithm>
#include <filesystem>

namespace lloydscope {
namespace {

double bytesOf(const OpenData& data) {
    // The placement may have three coordinates of its own.
    return data.dataset ? 4.0 * double(data.info.rows()) * (data.info.columns() + 3) : 0;
}

std::shared_ptr<const Run> withHistoryOnDisk(const Run& run, const Monitor& monitor) {
    const auto copy = std::make_shared<Run>(run);
    copy->history = History(0);
    for (int pass = 1; pass <= run.history.passes(); ++pass)
        copy->history.appendPass(HostMatrix(run.history.passCentroids(pass)));
    for (int iteration = 1; iteration <= run.iterations(); ++iteration) {
        monitor.throwIfCancelled();
        const RecordedIteration& step = run.history.step(iteration);
        copy->history.append({step,
                              {step.changedClusters.begin(), step.changedClusters.end()},
                              HostMatrix(step.changedCentroids),
                              {step.moves.begin(), step.moves.end()},
                              {step.labels.begin(), step.labels.end()}});
        run.history.release(iteration);
    }
    return copy;
}

bool disagree(const ClusterNames& one, const ClusterNames& other) {
    return std::ranges::any_of(one, [&](const auto& entry) {
        return other.contains(entry.first) && other.at(entry.first) != entry.second;
    });
}

bool areTwins(const KeptRun& one, const KeptRun& other) {
    const Run& first = *one.finished.run;
    const Run& second = *other.finished.run;
    Options options = second.options;
    options.takeMachineFrom(first.options);
    options.historyMemory = first.options.historyMemory;
    return first.options == options && options.init != Init::Given &&
           first.stopReason == second.stopReason && first.iterations() == second.iterations() &&
           isSameData(one.data->info, other.data->info) && first.last == second.last &&
           !disagree(one.finished.names, other.finished.names);
}

/// The annotation that a plain run file with these `names`, of which there must be one, opens with.
std::shared_ptr<const OwnAnnotation> impliedBy(const DatasetInfo& info,
                                               std::shared_ptr<const Run> run, int iteration,
                                               const ClusterNames& names) {
    const ListedRun listed{.dataset = std::make_shared<const DatasetInfo>(info),
                           .run = std::move(run),
                           .shownIteration = iteration,
                           .names = names};
    return annotationsOf({{listed}}).front();
}

std::string defaultName(int number) {
    return "Run " + std::to_string(number);
}

/// A plain run file stores no name for its run, but lends it its own.
bool losesItsName(const KeptRun& run, const std::string& runFile) {
    return run.name != defaultName(run.number) &&
           run.name != std::filesystem::path(runFile).stem().string();
}

/// `stem`.h5, unless a line may have to read rows from a file of that name.
std::string outputName(const RunList& list, std::string stem) {
    const auto lendsRows = [&stem](const KeptRun& run) {
        return run.within() && std::filesystem::path(run.runFile).filename() == stem + ".h5";
    };
    while (std::ranges::any_of(list.all(), lendsRows))
        stem += "-again";
    return stem + ".h5";
}

std::string commandWriting(const RunList& list, const KeptRun& run, const std::string& output) {
    CommandFiles files{.output = output};
    std::string before;
    const KeptRun* parent = list.find(run.within().parent);
    if (parent && run.within().cluster >= 0) {
        files.parent = outputName(list, formatText("parent-{}", parent->number));
        try {
            before = commandWriting(list, *parent, files.parent) + " && ";
        } catch (const Error&) {
            files.parent.clear();
        }
    }
    // Any run file of the same rows names them.
    for (const KeptRun& other : list.all()) {
        if (!other.runFile.empty() && run.within() && other.within() == run.within())
            files.rows = other.runFile;
    }
    DatasetInfo info = run.data->info;
    info.recipe = spelledOut(info.recipe, info.source,
                             run.data->source ? &run.data->source->overview : nullptr);
    return before + commandFor(info, *run.finished.run, files);
}

} // namespace

FinishedRun asFinished(std::shared_ptr<const Run> run) {
    const Snapshot& last = run->last;
    // Not to be cancelled: it is brief, and a cancelled run needs its colours too.
    const Palette palette = Palette::apart(last.centroids, Monitor());
    return {.run = std::move(run), .totalsWarning = {}, .palette = palette};
}

FinishedRun judgeRun(Run run, const Dataset& dataset) {
    std::string warning = warnOfTotals(run, dataset);
    FinishedRun finished = asFinished(std::make_shared<const Run>(std::move(run)));
    finished.totalsWarning = std::move(warning);
    return finished;
}

std::shared_ptr<const RunDetails> detailsOf(const OpenData& data, const FinishedRun& finished,
                                            int iteration) {
    std::shared_ptr<const RunDetails> saved =
        iteration == finished.savedIteration ? finished.details : nullptr;
    const std::shared_ptr<const RowMap> map = data.map->get();
    if (!map || (saved && saved->map == map))
        return saved;
    const auto details = std::make_shared<RunDetails>(saved ? *saved : RunDetails());
    details->map = map;
    return details;
}

Result resultOf(const std::shared_ptr<const OpenData>& data, const FinishedRun& finished,
                Snapshot shown) {
    const int iteration = shown.iteration;
    return {.info = data->info,
            .run = finished.run,
            .shown = std::move(shown),
            .dataset = data->dataset,
            .cloud = {data, &data->cloud},
            .details = detailsOf(*data, finished, iteration),
            .open = openRows,
            .names = finished.names};
}

Moment KeptRun::moment() const {
    const std::shared_ptr<const Run>& run = finished.run;
    return Moment().extended(run->history, {run, &run->last}).at(iteration);
}

Result KeptRun::result(const Monitor& monitor) const {
    return resultOf(data, finished, *moment().snapshot(monitor));
}

RunList::RunList(Scheduler& scheduler)
    : m_spareBytes(std::min(2e9, availableMemory() / 8)), m_shelver(scheduler) {}

const KeptRun* RunList::find(int number) const {
    const auto found = std::ranges::find(m_runs, number, &KeptRun::number);
    return found == m_runs.end() ? nullptr : &*found;
}

const KeptRun* RunList::latest(int except) const {
    const KeptRun* found = nullptr;
    for (const KeptRun& run : m_runs) {
        if (run.number != except && (!found || run.lastShown >= found->lastShown))
            found = &run;
    }
    return found;
}

bool RunList::admits(const SourceAddress& source) const {
    if (empty())
        return true;
    const SourceAddress& own = m_runs.front().data->info.source;
    return own.file == source.file && own.moreFiles == source.moreFiles;
}

int RunList::depthOf(const DatasetInfo& data) const {
    std::vector<ListedRun> runs;
    for (const KeptRun& run : m_runs)
        runs.push_back({.number = run.number, .dataset = {run.data, &run.data->info}});
    return lloydscope::depthOf(data, runs);
}

int RunList::unsaved() const {
    return std::max(int(std::ranges::count(m_runs, std::string(), &KeptRun::savedIn)),
                    areAnnotationsSaved() ? 0 : 1);
}

bool RunList::isSafe() const {
    return std::ranges::all_of(m_runs, &KeptRun::isSafe) && areAnnotationsSafe();
}

bool RunList::areAnnotationsSafe() const {
    return areAnnotationsSaved() &&
           (m_savedAnnotations.empty() || stampOf(m_workspaceFile) == m_workspaceStamp);
}

bool RunList::areAnnotationsSaved() const {
    const auto isKept = [this](const auto& each) {
        return std::ranges::count(m_savedAnnotations, each) > 0 ||
               std::ranges::count(m_impliedAnnotations, each) > 0;
    };
    const auto isPresent = [this](const auto& each) {
        return std::ranges::count(m_annotations, each) > 0;
    };
    return std::ranges::all_of(m_annotations, isKept) &&
           std::ranges::all_of(m_savedAnnotations, isPresent);
}

bool RunList::hasWorkspaceChanged() const {
    const std::optional<FileStamp> stamp = stampOf(m_workspaceFile);
    return stamp && stamp != m_workspaceStamp;
}

std::uint64_t RunList::revision() const {
    return empty() ? 0
                   : std::max(m_annotationRevision,
                              std::ranges::max_element(m_runs, {}, &KeptRun::revision)->revision);
}

int RunList::add(KeptRun run) {
    annotateByNames(run);
    const auto twin =
        std::ranges::find_if(m_runs, [&](const KeptRun& kept) { return areTwins(kept, run); });
    if (twin != m_runs.end()) {
        merge(*twin, run);
        return twin->number;
    }
    run.number = ++m_lastNumber;
    run.name = freeName(run.name, run.number);
    run.revision = ++m_clock;
    m_runs.push_back(std::move(run));
    emit changed();
    return m_lastNumber;
}

void RunList::replace(std::vector<KeptRun> runs, const std::string& workspaceFile,
                      const OwnAnnotations& annotations) {
    m_shelver.abandon();
    m_runs.clear();
    m_lastNumber = 0;
    m_workspaceFile = workspaceFile;
    m_workspaceStamp = runs.empty() ? std::nullopt : runs.front().savedStamp;
    for (KeptRun& run : runs) {
        m_lastNumber = run.number;
        run.name = freeName(run.name, run.number);
        run.revision = ++m_clock;
        m_runs.push_back(std::move(run));
    }
    resetAnnotations(annotations);
    emit changed();
}

void RunList::remove(int number) {
    m_runs.remove_if([number](const KeptRun& run) { return run.number == number; });
    // Numbers are not used again, since a recipe may still name this one as its parent.
    if (empty()) {
        m_workspaceFile.clear();
        if (!m_annotations.empty() || !m_savedAnnotations.empty())
            resetAnnotations({});
    }
    emit changed();
}

void RunList::rename(int number, const QString& name) {
    KeptRun* run = edit(number);
    const std::string text = freeName(name.simplified().remove(QChar(0)).toStdString(), number);
    if (run && std::exchange(run->name, text) != text)
        touch(*run);
}

void RunList::setNames(int number, ClusterNames names) {
    if (KeptRun* run = edit(number); run && run->finished.names != names) {
        run->finished.names = std::move(names);
        touch(*run);
    }
}

void RunList::exchangeAnnotation(const std::shared_ptr<const OwnAnnotation>& old,
                                 const std::shared_ptr<const OwnAnnotation>& annotation) {
    std::erase(m_annotations, old);
    // It goes before any that a run file has brought for the same rows since it was undone.
    if (annotation)
        m_annotations.insert(m_annotations.begin(), annotation);
    m_annotationRevision = ++m_clock;
    emit changed();
}

void RunList::setPalette(int number, const Palette& palette) {
    if (KeptRun* run = edit(number))
        run->finished.palette = palette;
}

void RunList::setIteration(int number, int iteration) {
    if (KeptRun* run = edit(number))
        run->iteration = iteration;
}

void RunList::touchRunsWith(const SharedMap& map) {
    for (KeptRun& run : m_runs) {
        if (run.data->map.get() == &map)
            touch(run);
    }
}

void RunList::markShown(int number) {
    if (KeptRun* run = edit(number))
        run->lastShown = ++m_clock;
}

void RunList::exchangeData(const std::shared_ptr<const OpenData>& old,
                           const std::shared_ptr<const OpenData>& data) {
    for (KeptRun& run : m_runs) {
        if (run.data == old)
            run.data = data;
    }
    emit changed();
}

void RunList::decodeAs(const ReadOptions& reading) {
    for (KeptRun& run : m_runs)
        run.finished.details = decodedAs(reading, run.finished.details);
}

void RunList::share(const std::shared_ptr<const OpenData>& data) {
    for (KeptRun& run : m_runs) {
        if (data->dataset && run.data->isReplayed == data->isReplayed &&
            isSameData(run.data->info, data->info)) {
            data->map->adopt(*run.data->map);
            run.data = data;
        }
    }
}

void RunList::markSaved(const std::string& file, const std::optional<FileStamp>& stamp,
                        const std::vector<std::uint64_t>& revisions, bool isWorkspace) {
    if (m_workspaceFile == file) {
        m_workspaceFile.clear();
        if (!isWorkspace)
            m_savedAnnotations.clear();
    }
    for (KeptRun& run : m_runs) {
        for (std::string* place : {&run.savedIn, &run.runFile}) {
            if (*place == file)
                place->clear();
        }
        if (std::ranges::count(revisions, run.revision) == 0)
            continue;
        if (isWorkspace || !losesItsName(run, file)) {
            run.savedIn = file;
            run.savedStamp = stamp;
        }
        if (isWorkspace)
            m_workspaceStamp = stamp;
        (isWorkspace ? m_workspaceFile : run.runFile) = file;
    }
    emit changed();
}

void RunList::markAnnotationImplied(const Result& result) {
    if (!result.annotation || result.names.empty())
        return;
    const auto implied = impliedBy(result.info, result.run, result.shown.iteration, result.names);
    if (*implied == *result.annotation)
        m_impliedAnnotations.push_back(result.annotation);
}

void RunList::makeRoom(int shown, const OpenData* data) {
    m_shelver.abandon();
    std::vector<const KeptRun*> runs;
    for (const KeptRun& run : m_runs)
        runs.push_back(&run);
    std::ranges::sort(runs, std::greater(), &KeptRun::lastShown);

    double spare = m_spareBytes;
    const auto fits = [&spare](double bytes) {
        const bool isRoom = bytes <= spare;
        spare -= isRoom ? bytes : 0;
        return isRoom;
    };
    std::vector<const OpenData*> seen{data};
    std::vector<std::shared_ptr<const OpenData>> matrices;
    std::vector<std::pair<int, std::shared_ptr<const Run>>> histories;
    for (const KeptRun* run : runs) {
        const FinishedRun& finished = run->finished;
        if (run->number != shown && !finished.isOnDisk &&
            !fits(finished.run->history.bytesInMemory()))
            histories.emplace_back(run->number, finished.run);
        if (std::ranges::count(seen, run->data.get()) == 0 && !fits(bytesOf(*run->data)))
            matrices.push_back(run->data);
        seen.push_back(run->data.get());
    }
    if (matrices.empty() && histories.empty())
        return;

    m_shelver.start([this, matrices, histories](Job& job) mutable -> Delivery {
        std::vector<std::shared_ptr<const OpenData>> shelved(matrices.size());
        for (std::size_t index = 0; index < matrices.size(); ++index)
            shelved[index] = std::make_shared<OpenData>(shelve(*matrices[index], job.monitor()));
        for (auto& [number, run] : histories)
            run = withHistoryOnDisk(*run, job.monitor());
        return [=, this] {
            for (const auto& [number, run] : histories) {
                if (KeptRun* kept = edit(number)) {
                    kept->finished.run = run;
                    kept->finished.isOnDisk = true;
                }
            }
            for (std::size_t index = 0; index < matrices.size(); ++index)
                exchangeData(matrices[index], shelved[index]);
        };
    });
}

KeptRun* RunList::edit(int number) {
    const auto found = std::ranges::find(m_runs, number, &KeptRun::number);
    return found == m_runs.end() ? nullptr : &*found;
}

void RunList::merge(KeptRun& kept, const KeptRun& twin) {
    kept.finished.run = twin.finished.run;
    kept.finished.isOnDisk = false;
    kept.iteration = twin.iteration;
    ClusterNames names = kept.finished.names;
    names.insert(twin.finished.names.begin(), twin.finished.names.end());
    setNames(kept.number, names);
    if (!twin.runFile.empty())
        kept.runFile = twin.runFile;
    if (!kept.isSafe() && !twin.savedIn.empty() && names == twin.finished.names &&
        !losesItsName(kept, twin.savedIn)) {
        kept.savedIn = twin.savedIn;
        kept.savedStamp = twin.savedStamp;
    }
    twin.data->map->adopt(*kept.data->map);
    if (!twin.data->isShelved)
        exchangeData(std::shared_ptr(kept.data), twin.data);
    emit changed();
}

void RunList::touch(KeptRun& run) {
    run.revision = ++m_clock;
    run.savedIn.clear();
    emit changed();
}

/// A run from a file may bring the first names for its rows.
void RunList::annotateByNames(const KeptRun& run) {
    const DatasetInfo& info = run.data->info;
    if (!run.finished.names.empty() && !findAnnotation(m_annotations, info.source)) {
        m_impliedAnnotations.push_back(m_annotations.emplace_back(
            impliedBy(info, run.finished.run, run.iteration, run.finished.names)));
    }
}

void RunList::resetAnnotations(const OwnAnnotations& annotations) {
    m_annotations = annotations;
    m_savedAnnotations = m_workspaceFile.empty() ? OwnAnnotations() : annotations;
    m_impliedAnnotations = m_workspaceFile.empty() ? annotations : OwnAnnotations();
    ++m_identity;
    emit ended();
}

std::string RunList::freeName(const std::string& wanted, int number) const {
    const std::string stem = wanted.empty() ? defaultName(number) : wanted;
    std::string name = stem;
    const auto isTaken = [&](const KeptRun& run) {
        return run.number != number && run.name == name;
    };
    for (int count = 2; std::ranges::any_of(m_runs, isTaken); ++count)
        name = stem + " (" + std::to_string(count) + ')';
    return name;
}

bool haveSameRows(const SourceInfo& one, const SourceInfo& other) {
    if (one.rows != other.rows)
        return false;
    if (one.dataset != other.dataset)
        return !one.file.empty();
    // A square matrix has as many rows when it is turned.
    const bool hasSameAxis = one.reading.featureAxis == other.reading.featureAxis ||
                             (!one.grid().empty() && one.columnAxis == other.columnAxis);
    return hasSameAxis && one.reading.sparseFormat == other.reading.sparseFormat;
}

std::string commandFor(const RunList& list, const KeptRun& run) {
    return commandWriting(list, run, outputName(list, "run"));
}

} // namespace lloydscope
