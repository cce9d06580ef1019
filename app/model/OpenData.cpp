#include "app/model/OpenData.h"

#include "app/model/Examples.h"
#include "core/analysis/ClusterProfile.h"
#include "core/base/Error.h"
#include "core/export/Reload.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/PreparedData.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/raster/Placement.h"
#include "core/sources/Sources.h"
#include "core/store/RunFile.h"

#include <QObject>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <numeric>

namespace lloydscope {
namespace {

constexpr std::int64_t previewRows = 200;
constexpr double mostValuesOfASmallSource = 1e7;

OpenData project(Dataset dataset, const Projection& projection, const SourceOpener& open,
                 Monitor& monitor) {
    OpenData data;
    data.info = dataset.info;
    data.cloud.projection = projection;
    data.dataset = std::make_shared<const Dataset>(std::move(dataset));
    data.origin = std::make_shared<const DatasetOrigin>(data.dataset, open);
    data.placement =
        std::make_shared<const Placement>(placeRows(data.dataset, projection, monitor));
    return data;
}

OpenData projectData(Dataset dataset, const SourceOpener& open, Monitor& monitor) {
    const Projection projection = fitProjection(dataset, monitor);
    return project(std::move(dataset), projection, open, monitor);
}

/// A file may have thousands of datasets of one length, which no list could show.
constexpr std::size_t mostCompanions = 100;

/// The place of a matrix's name among those of maps, or the end.
constexpr std::array mapNames{"umap", "tsne", "pacmap", "trimap", "phate", "draw_graph"};
auto mapNameOf(const std::string& path) {
    const QString name = QString::fromStdString(path).section('/', -1);
    return std::ranges::find_if(mapNames, [&](const char* word) {
        return name.contains(QRegularExpression(QString("(^|[^a-z])%1([^a-z]|$)").arg(word),
                                                QRegularExpression::CaseInsensitiveOption));
    });
}

bool isUnder(const std::string& path, const char* group) {
    return path.find('/' + std::string(group) + '/') != std::string::npos;
}

} // namespace

DatasetOrigin::DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open)
    : m_dataset(std::move(dataset)), m_open(std::move(open)), m_writeTimes(writeTimes()) {}

DatasetOrigin DatasetOrigin::withValuesOf(const std::string& path, const Monitor& monitor) const {
    const SourceInfo& own = m_dataset->info.source;
    DatasetOrigin origin = *this;
    origin.m_other = nullptr;
    if (!path.empty()) {
        const SourceAddress other{
            own.file, path, {}, own.moreFiles, {.encoding = own.reading.encoding}};
        origin.m_other = std::make_shared<const SourceInfo>(m_open(other, monitor)->info());
        requireUnchanged();
        if (origin.m_other->rows != own.rows)
            throw Error(origin.m_other->title() + " has other rows than " + own.title() + ".");
    }
    origin.m_imageShape.reset();
    const SourceInfo& source = origin.source();
    const bool mayBeImages = source.subject != Subject::Cells && source.grid().empty();
    if (mayBeImages && source.columns >= 25 && source.columns <= 1 << 20) {
        std::vector<std::int64_t> rows(
            std::min<std::int64_t>({m_dataset->info.rows(), 200, 10 + 400'000 / source.columns}));
        std::iota(rows.begin(), rows.end(), 0);
        origin.m_imageShape = findImageShape(origin.readRows(rows, monitor), source.columns);
    }
    return origin;
}

DatasetOrigin DatasetOrigin::annotated(const SourceInfo& source) const {
    requireUnchanged();
    DatasetOrigin origin = *this;
    origin.m_annotated = std::make_shared<const SourceInfo>(source);
    return origin;
}

void DatasetOrigin::requireUnchanged() const {
    if (writeTimes() != m_writeTimes)
        refuseChanged();
}

bool DatasetOrigin::isInMatrix() const {
    return isOwnSource() && holdsSourceValues(m_dataset->info);
}

std::unique_ptr<RowSource> DatasetOrigin::reopen(const Monitor& monitor) const {
    const SourceInfo& known = source();
    auto opened = m_open(known, monitor);
    if (m_dataset->info.source.keepsFill)
        opened->keepFill();
    const SourceInfo& found = opened->info();
    if (writeTimes() != m_writeTimes || found.rows != known.rows ||
        found.columns != known.columns || found.annotations != known.annotations)
        refuseChanged();
    opened->held = m_dataset->sourceRows;
    return opened;
}

std::vector<double> DatasetOrigin::readRows(std::span<const std::int64_t> rows,
                                            const Monitor& monitor) const {
    const DatasetInfo& info = m_dataset->info;
    const std::size_t columns = source().columns;
    // Where there is a shift, the file has digits that the matrix lacks.
    const bool isExact = isInMatrix() && std::ranges::count(info.shift, 0.0) == info.columns();
    const auto opened = isExact ? nullptr : reopen(monitor);
    std::vector<double> values(rows.size() * columns);
    for (std::size_t index = 0; index < rows.size();) {
        monitor.throwIfCancelled();
        // Neighbours are read together, since a compressed chunk is inflated for each read.
        const std::int64_t first = info.sourceRow(rows[index]);
        std::int64_t count = 1;
        while (index + count < rows.size() && info.sourceRow(rows[index + count]) == first + count)
            ++count;
        if (opened)
            opened->read(first, count, &values[index * columns]);
        else
            convertValues(m_dataset->matrix.slice(rows[index], count), ElementType::Float64,
                          &values[index * columns]);
        index += count;
    }
    return values;
}

void DatasetOrigin::refuseChanged() const {
    throw Error(source().title() + " has changed since it was read. Open it again.");
}

std::vector<std::filesystem::file_time_type> DatasetOrigin::writeTimes() const {
    const SourceInfo& source = m_dataset->info.source;
    std::error_code gone;
    std::vector times{std::filesystem::last_write_time(source.file, gone)};
    for (const std::string& file : source.moreFiles)
        times.push_back(std::filesystem::last_write_time(file, gone));
    return times;
}

Companions::Companions(const Catalogue& catalogue, const SourceInfo& source) {
    const std::string own = source.dataset.starts_with('/') ? source.dataset : '/' + source.dataset;
    const auto& entries = catalogue.entries;
    const auto self = std::ranges::find(entries, own, &CatalogueEntry::path);
    if (source.file.empty() || catalogue.file != source.file)
        return;
    // With several files, the catalogue knows only the first one's rows.
    const std::int64_t rows =
        !source.moreFiles.empty() && self != entries.end() ? self->rows : source.rows;
    for (const CatalogueEntry& entry : entries) {
        const bool isOfColumnsOrPairs = std::ranges::any_of(
            std::array{"var", "varm", "varp", "obsp", "uns"},
            [&](const char* group) { return isUnder(entry.path + '/', group); });
        if (entry.rows != rows || entry.columns < 2 || entry.isPart || isOfColumnsOrPairs ||
            (entry.path == own && source.members.empty()) || matrices.size() == mostCompanions)
            continue;
        matrices.push_back(entry.path);
        if (entry.columns <= 3 || isUnder(entry.path, "obsm"))
            embeddings.push_back(entry.path);
        if (entry.columns <= 3 && mapNameOf(entry.path) < mapNameOf(map))
            map = entry.path;
    }
    if (isUnder(own, "obsm")) {
        const std::string owner = own.substr(0, own.find("/obsm/"));
        for (const std::string& path : {owner + "/raw/X", owner + "/X"}) {
            if (std::ranges::count(matrices, path) > 0)
                explaining = path;
        }
    }
}

bool isNamedAsMap(const std::string& path) {
    return mapNameOf(path) != mapNames.end();
}

std::vector<ReadOffer> offersFor(const std::exception_ptr& failure) {
    if (!failure)
        return {};
    try {
        std::rethrow_exception(failure);
    } catch (const SourceLost& loss) {
        return offersFor(loss.cause());
    } catch (const EncodingError&) {
        return {{QObject::tr("Western"), {.encoding = "windows-1252"}},
                {QObject::tr("Central European"), {.encoding = "windows-1250"}},
                {QObject::tr("Cyrillic"), {.encoding = "windows-1251"}},
                {QObject::tr("Mac"), {.encoding = "macintosh"}},
                {QObject::tr("Japanese"), {.encoding = "cp932"}},
                {QObject::tr("Chinese"), {.encoding = "gb18030"}},
                {QObject::tr("Korean"), {.encoding = "cp949"}},
                {QObject::tr("UTF-16"), {.encoding = "utf-16le"}}};
    } catch (const SparseFormatError&) {
        return {{QObject::tr("CSR, row by row"), {.sparseFormat = "csr"}},
                {QObject::tr("CSC, column by column"), {.sparseFormat = "csc"}}};
    } catch (const std::exception&) {
        return {};
    }
}

std::unique_ptr<RowSource> openRows(const SourceAddress& address, const Monitor& monitor) {
    return address.file.empty() ? openExample(address.dataset) : openSource(address, monitor);
}

std::shared_ptr<const SourcePreview> previewSource(const SourceAddress& address, Monitor& monitor) {
    return std::make_shared<const SourcePreview>(
        previewSource(address, previewRows, openRows, monitor));
}

bool isSmall(const SourcePreview& source) {
    const SourceInfo& info = source.overview.source;
    return double(info.rows) * info.columns <= mostValuesOfASmallSource;
}

TextColumns OpenData::textColumns() const {
    if (!source || !origin || source->overview.source.annotations != origin->source().annotations)
        return {};
    return findTextColumns(source->overview.source, source->overview.headAnnotations);
}

bool OpenData::isEmbeddingSet() const {
    const TextColumns columns = textColumns();
    const std::vector<std::string>& names = info.source.columnNames;
    return (columns.text() || columns.image) && (names.empty() || names[0].ends_with("[0]"));
}

OpenData readData(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                  const DatasetInfo* model, const SourceOpener& open, Monitor& monitor) {
    OpenData data =
        projectData(prepareInMemory(*open(source->address, monitor), recipe, model, open, monitor),
                    open, monitor);
    data.source = source;
    data.isReplayed = model != nullptr;
    return data;
}

std::shared_ptr<const PointCloud> previewOf(const OpenData& data, Monitor& monitor) {
    return std::make_shared<const PointCloud>(
        data.dataset ? projectRows(data.dataset->matrix.view(), data.cloud.projection,
                                   previewPoints, monitor)
                     : data.cloud);
}

OpenData shelve(const OpenData& data, Monitor& monitor) {
    OpenData shelved = shelve(data.info, previewOf(data, monitor));
    shelved.source = data.source;
    shelved.isReplayed = data.isReplayed;
    shelved.map = data.map;
    return shelved;
}

OpenData shelve(DatasetInfo info, const std::shared_ptr<const PointCloud>& preview) {
    return {.info = std::move(info),
            .placement = nullptr,
            .cloud = *preview,
            .dataset = nullptr,
            .provenance = {},
            .isShelved = true};
}

OpenData unshelve(const OpenData& shelved, const RunDetails* stored, const SourceOpener& open,
                  Monitor& monitor) {
    const SourceInfo& source = shelved.info.source;
    std::unique_ptr<RowSource> rows = reopenSource(shelved.info, open, monitor);
    requireSameRowNames(source, stored, *rows, monitor);
    Dataset dataset = reloadDataset(shelved.info, *rows, monitor);
    rows.reset();
    // A run file that was written without its source may have no preview.
    Projection saved = shelved.cloud.projection;
    // These axes have the names of the columns, which may have been decoded anew.
    if (dataset.info.columns() <= 3)
        saved.axisNames = fitProjection(dataset, monitor).axisNames;
    OpenData data = saved.dimensions > 0 ? project(std::move(dataset), saved, open, monitor)
                                         : projectData(std::move(dataset), open, monitor);
    data.isReplayed = shelved.isReplayed;
    data.map = shelved.map;
    data.source = shelved.source;
    if (!data.source) {
        data.source = previewSource(source, monitor);
        data.provenance =
            "Drawn from the " +
            (source.file.empty() ? "example " + source.dataset : "source " + source.file) +
            ", which is unchanged since the run.";
    }
    return data;
}

OpenData withoutSource(const OpenData& shelved, const std::string& fault,
                       std::vector<ReadOffer> offers) {
    OpenData data = shelved;
    Placement placement = placeCloud(std::make_shared<const PointCloud>(data.cloud), Monitor());
    placement.isCosine = data.info.recipe.isCosine();
    data.placement = std::make_shared<const Placement>(std::move(placement));
    data.provenance = "Drawn from the run's preview.";
    data.source.reset();
    data.sourceFault = fault;
    data.offers = std::move(offers);
    data.isShelved = false;
    return data;
}

void requireSameRows(const DatasetInfo& read, const std::string& rows, Monitor& monitor) {
    if (!read.source.file.empty() && !isUntouchedSinceLaunch(read.source))
        requireSameRows(read, rows, "Run on all rows again.", openRows, monitor);
}

Catalogue catalogueOf(const SourceAddress& source, Monitor& monitor) {
    return source.file.empty() ? exampleCatalogue()
                               : readCatalogue(source.file, monitor, {}, source.reading);
}

bool isSameData(const DatasetInfo& one, const DatasetInfo& other) {
    return one.contentHash == other.contentHash && one.recipe == other.recipe &&
           SourceAddress(one.source) == other.source &&
           prepare::transferable(one.preparation) == prepare::transferable(other.preparation) &&
           one.rowsLeftOut == other.rowsLeftOut && one.source.rows == other.source.rows &&
           one.shift == other.shift;
}

} // namespace lloydscope
