#include "core/export/formats/AnnDataParts.h"

#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/matrix/Quality.h"
#include "core/neighbours/Graph.h"
#include "core/prepare/Steps.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/hdf5/OwnFormat.h"

#include <cmath>
#include <filesystem>
#include <numeric>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

/// Writes elements, and makes room for each.
class ElementWriter {
public:
    ElementWriter(DiskFile& file, ExportJob& job) : m_file(file), m_job(job) {}

    Handle dictionary(hid_t parent, const std::string& name) const {
        if (exists(parent, name))
            return openObject(parent, name);
        m_file.reserve(0);
        Handle group = createGroup(parent, name);
        declare(group, "dict", "0.1.0");
        return group;
    }

    template <typename T>
    void array(hid_t group, const std::string& name, const std::vector<T>& values,
               hsize_t columns = 0) const {
        m_file.reserve(1.1 * sizeof(T) * double(values.size()));
        writeArray(group, name, values, m_job.monitor(), columns);
        declare(openObject(group, name), "array");
    }

    void texts(hid_t group, const std::string& name, std::span<const std::string> values) const {
        reserveTexts(values);
        declare(writeCategories(group, name, values, m_job.monitor()), "string-array");
    }

    void text(hid_t group, const std::string& name, const std::string& value) const {
        const char* letters = value.c_str();
        reserveTexts({&value, 1});
        dataset(group, name, textType(), {}, static_cast<const void*>(&letters), "string");
    }

    /// A scalar, if `extent` is empty.
    void dataset(hid_t group, const std::string& name, hid_t type,
                 const std::vector<hsize_t>& extent, const void* values,
                 const char* encoding) const {
        const Handle space = extent.empty() ? Handle(H5Screate(H5S_SCALAR)) : makeSpace(extent);
        m_file.reserve(2.0 * double(H5Tget_size(type)) *
                       double(H5Sget_simple_extent_npoints(space)));
        const Handle timeless(H5Pcreate(H5P_DATASET_CREATE));
        check(H5Pset_obj_track_times(timeless, false));
        const Handle made(
            H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, timeless, H5P_DEFAULT));
        check(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
        declare(made, encoding);
    }

    Handle sparse(hid_t parent, const std::string& name, std::int64_t rows,
                  std::int64_t columns) const {
        m_file.reserve(0);
        Handle group = createGroup(parent, name);
        declare(group, "csr_matrix", "0.1.0");
        const std::array shape{rows, columns};
        check(H5Awrite(Handle(H5Acreate2(group, "shape", H5T_NATIVE_INT64, makeSpace({2}),
                                         H5P_DEFAULT, H5P_DEFAULT)),
                       H5T_NATIVE_INT64, shape.data()));
        return group;
    }

    Handle frame(hid_t parent, const char* name, std::span<const std::string> index) const {
        m_file.reserve(0);
        Handle group = createGroup(parent, name);
        declare(group, "dataframe");
        writeText(group, "_index", "_index");
        texts(group, "_index", index);
        return group;
    }

    /// Integers with gaps become floats. Those that are all 0 or 1 become flags, since a source
    /// gives its flags so, and pandas would take integers for positions.
    void column(hid_t frame, const std::string& name, const Annotation& values) const {
        if (values.type == Annotation::Type::Text) {
            std::vector<std::int32_t> codes;
            codes.reserve(values.codes.size());
            for (const std::int64_t code : values.codes)
                codes.push_back(code == Annotation::missing ? -1 : std::int32_t(code));
            reserveTexts(values.categories);
            m_file.reserve(4.1 * double(codes.size()));
            addAsGroup(frame, name, {name, codes, values.categories}, m_job.monitor());
        } else if (!values.isFloat() &&
                   std::ranges::count(values.codes, Annotation::missing) == 0) {
            if (std::ranges::all_of(values.codes,
                                    [](auto code) { return code == 0 || code == 1; })) {
                const std::vector<std::int8_t> flags(values.codes.begin(), values.codes.end());
                dataset(frame, name, boolType(), {flags.size()}, flags.data(), "array");
            } else {
                array(frame, name, values.codes);
            }
        } else {
            std::vector<double> numbers(values.size());
            for (std::int64_t row = 0; row < values.size(); ++row)
                numbers[row] = values.number(row);
            array(frame, name, numbers);
        }
        appendToOrder(frame, name);
    }

    void reserveTexts(std::span<const std::string> values) const {
        double bytes = 0;
        for (const std::string& value : values)
            bytes += 128 + double(value.size());
        m_file.reserve(bytes);
    }

    static Handle textType() {
        Handle type(H5Tcopy(H5T_C_S1));
        check(H5Tset_size(type, H5T_VARIABLE));
        check(H5Tset_cset(type, H5T_CSET_UTF8));
        return type;
    }

private:
    DiskFile& m_file;
    ExportJob& m_job;
};

/// SciPy wants one type for the indices and the offsets.
template <typename T, typename Index>
void writeCounts(hid_t group, DiskFile& file, ExportJob& job) {
    RowSource& source = job.source();
    const std::int64_t rows = source.info().rows;
    ArrayWriter data(group, "data", nativeType<T>(), {H5S_UNLIMITED}, job.monitor());
    ArrayWriter indices(group, "indices", nativeType<Index>(), {H5S_UNLIMITED}, job.monitor());
    std::vector<Index> offsets{0};
    const auto reserve = [&](std::size_t values) {
        const double heldBack =
            std::min(16.0 * double(offsets.back()), 3.0 * ArrayWriter::batchBytes);
        file.reserve(1.01 * (16 * double(values) + heldBack));
    };
    SparseRows piece;
    for (std::int64_t first = 0, block = sourceBlockRows(source); first < rows; first += block) {
        job.monitor().report(Phase::Writing, double(first) / double(rows));
        source.readSparse(first, std::min(block, rows - first), piece);
        for (const std::int64_t before = offsets.back();
             const std::int64_t end : std::span(piece.offsets).subspan(1))
            offsets.push_back(Index(before + end));
        reserve(piece.values.size());
        data.append(std::vector<T>(piece.values.begin(), piece.values.end()));
        indices.append(std::vector<Index>(piece.columns.begin(), piece.columns.end()));
    }
    reserve(offsets.size());
    data.finish();
    indices.finish();
    writeArray(group, "indptr", offsets, job.monitor());
}

class AnalysisWriter {
public:
    AnalysisWriter(hid_t annData, DiskFile& file, const ObsColumn& clusters, ExportJob& job)
        : m_annData(annData),
          m_clusters(clusters),
          m_job(job),
          m_info(job.info()),
          m_write(file, job),
          m_uns(m_write.dictionary(annData, "uns")) {}

    void addQuality() {
        const Handle obs = openObject(m_annData, "obs");
        const MeasuredQuality rows(m_job.source(), {0, m_info.source.rows}, m_job.monitor());
        const std::array names{"total_counts", "n_genes_by_counts", "pct_counts_mt"};
        const int figures = QualityMeter(m_job.source().info()).hasMito() ? 3 : 2;
        for (int figure = 0; figure < figures; ++figure) {
            if (rows.areCounts() && !exists(obs, names.at(figure)))
                m_write.column(obs, names.at(figure), rows.figure(QualityFigure(figure)));
        }
    }

    void addColoursAndRecipe() {
        const std::optional<Palette>& chosen = m_job.request().palette;
        const Palette palette =
            chosen ? *chosen : Palette::apart(m_job.result().shown.centroids, m_job.monitor());
        std::vector<std::string> colours(m_job.k());
        for (int cluster = 0; cluster < m_job.k(); ++cluster)
            colours[cluster] = formatText("#{:06x}", palette.of(cluster) & 0xffffff);
        m_write.texts(m_uns, freeIn(m_uns, m_clusters.name + "_colors"), colours);
        const Handle recipe = m_write.dictionary(m_uns, freeIn(m_uns, "lloydscope"));
        m_write.text(recipe, "version", LLOYDSCOPE_VERSION);
        m_write.text(recipe, "column", m_clusters.name);
        for (const RecipePart& part : recipeTable())
            m_write.text(recipe, part.name, m_info.recipe.*part.member);
        for (const char* name : {"k", "seed", "init"})
            m_write.text(recipe, name, optionSpec(name).get(m_job.result().run->options));
    }

    void addComponentsAndNeighbours() {
        const Matrix rows = m_job.heldDataset().matrix;
        const auto& map = m_job.details().map;
        const int count = int(std::min<std::int64_t>(
            (map != nullptr ? map->options : MapOptions()).neighbours - 1, rows.rows - 1));
        const Neighbours near = findGraphNeighbours(rows, nullptr, count, m_job.monitor());
        const Graph graph(near, m_job.monitor());

        const Handle obsm = m_write.dictionary(m_annData, "obsm");
        const bool isCorrected = m_info.recipe.prepare.find("harmony") != std::string::npos;
        const std::string components = freeIn(obsm, isCorrected ? "X_pca_harmony" : "X_pca");
        const std::vector<double> values = m_info.inSourceUnits(rows);
        m_write.array(
            obsm, components,
            m_info.overSourceRows(std::vector<float>(values.begin(), values.end()), std::nanf("")),
            rows.columns);

        const Handle obsp = m_write.dictionary(m_annData, "obsp");
        const Handle entry = m_write.dictionary(m_uns, freeIn(m_uns, "neighbors"));
        const std::string distances = freeIn(obsp, "distances");
        addGraph(obsp, distances, [&](std::int64_t row) {
            std::vector<Graph::Edge> edges(count);
            for (int rank = 0; rank < count; ++rank)
                edges[rank] = {near.rowsOf(row)[rank], float(std::sqrt(near.squaresOf(row)[rank]))};
            return edges;
        });
        const std::string weights = freeIn(obsp, "connectivities");
        addGraph(obsp, weights, [&](std::int64_t row) {
            return std::vector(graph.edgesOf(row).begin(), graph.edgesOf(row).end());
        });
        m_write.text(entry, "distances_key", distances);
        m_write.text(entry, "connectivities_key", weights);
        const Handle params = m_write.dictionary(entry, "params");
        const std::int64_t withItself = count + 1;
        m_write.dataset(params, "n_neighbors", H5T_NATIVE_INT64, {}, &withItself, "numeric-scalar");
        m_write.text(params, "method", "umap");
        m_write.text(params, "metric", "euclidean");
        m_write.text(params, "use_rep", components);
    }

    void addMarkers() {
        constexpr int mostGenes = 1000;
        const auto [table, source] = m_job.markers();
        std::vector<int> ranked;
        for (int cluster = 0; cluster < m_job.k(); ++cluster) {
            if (!table.groups[cluster].ranking.empty())
                ranked.push_back(cluster);
        }
        if (ranked.empty())
            return;
        const auto genes = hsize_t(std::min(mostGenes, source.columns));
        const bool isCopy =
            source.layoutType.kind == LayoutType::Kind::AnnData && source.moreFiles.empty();
        const std::vector<std::string> index = !isCopy || source.columnNames.empty()
                                                   ? uniqueGeneNames(source)
                                               : source.isIndexedByIds ? source.columnIds
                                                                       : source.columnNames;
        std::vector<std::string> names;
        std::vector<Marker> markers;
        for (hsize_t rank = 0; rank < genes; ++rank) {
            for (const int cluster : ranked) {
                const int column = table.groups[cluster].ranking[rank];
                names.push_back(index[column]);
                markers.push_back(table.groups[cluster].byColumn[column]);
            }
        }
        const Handle entry = m_write.dictionary(m_uns, freeIn(m_uns, "rank_genes_groups"));
        const auto addRecords = [&](const char* name, hid_t field, const void* values) {
            const std::size_t size = H5Tget_size(field);
            const Handle type(H5Tcreate(H5T_COMPOUND, size * ranked.size()));
            for (std::size_t place = 0; const int cluster : ranked)
                check(
                    H5Tinsert(type, m_clusters.categories[cluster].c_str(), size * place++, field));
            m_write.dataset(entry, name, type, {genes}, values, "rec-array");
        };
        const auto addFigures = [&](const char* name, auto member) {
            std::vector<double> figures(markers.size());
            std::ranges::transform(markers, figures.begin(), member);
            addRecords(name, H5T_NATIVE_DOUBLE, figures.data());
        };
        std::vector<const char*> letters(names.size());
        std::ranges::transform(names, letters.begin(), &std::string::c_str);
        m_write.reserveTexts(names);
        addRecords("names", ElementWriter::textType(), static_cast<const void*>(letters.data()));
        addFigures("scores", &Marker::score);
        addFigures("logfoldchanges", &Marker::log2FoldChange);
        addFigures("pvals", &Marker::p);
        addFigures("pvals_adj", &Marker::adjustedP);

        const Handle params = m_write.dictionary(entry, "params");
        const auto [test, against] = table.options;
        const auto isRaw = std::int8_t(isCopy && source.dataset.ends_with("raw/X"));
        if (const std::filesystem::path path = source.dataset;
            isCopy && path.parent_path().filename() == "layers")
            m_write.text(params, "layer", path.filename());
        m_write.text(params, "groupby", m_clusters.name);
        m_write.text(params, "reference", against ? m_clusters.categories[*against] : "rest");
        m_write.text(params, "method", test == MarkerOptions::Test::Welch ? "t-test" : "wilcoxon");
        m_write.text(params, "corr_method", "benjamini-hochberg");
        m_write.dataset(params, "use_raw", boolType(), {}, &isRaw, "numeric-scalar");
    }

private:
    std::string freeIn(hid_t group, const std::string& name) const {
        std::string free =
            freeName(name, [&](const std::string& taken) { return exists(group, taken); });
        if (free != name)
            m_job.warn("The name '" + name + "' is taken, so the run's is '" + free + "'.");
        return free;
    }

    /// `edgesOf` is given matrix rows. The rows left out have no edges.
    void addGraph(hid_t obsp, const std::string& name,
                  const std::function<std::vector<Graph::Edge>(std::int64_t)>& edgesOf) const {
        const std::int64_t rows = m_info.source.rows;
        std::vector<std::int64_t> offsets(rows + 1);
        std::vector<std::int32_t> indices;
        std::vector<float> values;
        for (std::int64_t row = 0; row < m_info.rows(); ++row) {
            m_job.monitor().throwIfCancelled();
            std::vector<Graph::Edge> edges = edgesOf(row);
            std::ranges::sort(edges, {}, &Graph::Edge::row);
            for (const Graph::Edge& edge : edges) {
                indices.push_back(std::int32_t(m_info.sourceRow(edge.row)));
                values.push_back(edge.weight);
            }
            offsets[m_info.sourceRow(row) + 1] = std::ssize(edges);
        }
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        const Handle group = m_write.sparse(obsp, name, rows, rows);
        m_write.array(group, "data", values);
        if (offsets.back() > INT_MAX) {
            m_write.array(group, "indices",
                          std::vector<std::int64_t>(indices.begin(), indices.end()));
            m_write.array(group, "indptr", offsets);
        } else {
            m_write.array(group, "indices", indices);
            m_write.array(group, "indptr",
                          std::vector<std::int32_t>(offsets.begin(), offsets.end()));
        }
    }

    hid_t m_annData;
    const ObsColumn& m_clusters;
    ExportJob& m_job;
    const DatasetInfo& m_info;
    ElementWriter m_write;
    Handle m_uns;
};

/// For each source column, whether the step hvg has kept it; empty without that step.
std::vector<std::int8_t> variableGenesOf(const DatasetInfo& info) {
    using enum prepare::StepSpec::Kind;
    prepare::Stage stage(info);
    for (const FittedStep& step : info.preparation.steps) {
        const auto kind = prepare::specOf(step).kind;
        if (kind == Pca || kind == Harmony || kind == Spectral)
            break;
        prepare::makeStep(step, stage);
        if (kind != Hvg)
            continue;
        std::vector<std::int8_t> isKept(info.source.columns);
        for (const std::int32_t column : stage.columns)
            isKept[column] = 1;
        return isKept;
    }
    return {};
}

} // namespace

void declare(hid_t object, const char* encoding, const char* version) {
    writeText(object, "encoding-type", encoding);
    writeText(object, "encoding-version", version);
}

Handle boolType() {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    const std::int8_t no = 0;
    const std::int8_t yes = 1;
    check(H5Tenum_insert(type, "FALSE", &no));
    check(H5Tenum_insert(type, "TRUE", &yes));
    return type;
}

void declareUnordered(hid_t object) {
    const std::int8_t no = 0;
    writeScalar(object, "ordered", boolType(), &no);
}

Handle requireGroup(hid_t parent, const std::string& name) {
    return exists(parent, name) ? openObject(parent, name) : createGroup(parent, name);
}

Handle writeCategories(hid_t group, const std::string& path, std::span<const std::string> names,
                       const Monitor& monitor) {
    std::vector<const char*> texts(names.size());
    std::ranges::transform(names, texts.begin(), &std::string::c_str);
    return writeVariableTexts(group, path, texts, monitor);
}

Handle writeCodes(hid_t group, const std::string& path, const ObsColumn& column,
                  const Monitor& monitor) {
    writeArray(group, path, std::vector(column.codes.begin(), column.codes.end()), monitor);
    return openObject(group, path);
}

void addAsGroup(hid_t obs, const std::string& stored, const ObsColumn& column,
                const Monitor& monitor) {
    const Handle group = createGroup(obs, stored);
    declare(group, "categorical");
    declareUnordered(group);
    declare(writeCodes(group, "codes", column, monitor), "array");
    declare(writeCategories(group, "categories", column.categories, monitor), "string-array");
}

void appendToOrder(hid_t obs, const std::string& name) {
    constexpr const char* attribute = "column-order";
    std::vector<std::string> order;
    if (hasAttribute(obs, attribute)) {
        // An empty list is stored as floats.
        if (H5Aget_storage_size(Handle(H5Aopen(obs, attribute, H5P_DEFAULT))) > 0)
            order = readTexts(obs, attribute);
        check(H5Adelete(obs, attribute));
    }
    order.push_back(name);
    writeTexts(obs, attribute, order);
}

void writeCells(DiskFile& file, ExportJob& job) {
    RowSource& source = job.source();
    const SourceInfo& info = source.info();
    const ElementWriter write(file, job);
    declare(file, "anndata", "0.1.0");
    const Handle counts = write.sparse(file, "X", info.rows, info.columns);
    if (source.storedValues().value_or(info.rows * info.columns) > INT_MAX)
        (source.isExactInFloat() ? writeCounts<float, std::int64_t>
                                 : writeCounts<double, std::int64_t>)(counts, file, job);
    else
        (source.isExactInFloat() ? writeCounts<float, std::int32_t>
                                 : writeCounts<double, std::int32_t>)(counts, file, job);

    std::vector<std::string> names(info.rows);
    if (info.rowNames)
        names = namesFrom(readWholeAnnotation(source, *info.rowNames, job.monitor()));
    for (std::int64_t row = 0; !info.rowNames && row < info.rows; ++row)
        names[row] = std::to_string(row);
    const Handle obs = write.frame(file, "obs", names);
    for (int index = 0; index < std::ssize(info.annotations); ++index) {
        std::string name = info.annotations[index].name;
        std::ranges::replace(name, '/', '_');
        name = freeName(name.empty() || name == "." ? "unnamed" : name,
                        [&](const std::string& taken) { return exists(obs, taken); });
        if (index != info.rowNames)
            write.column(obs, name, readWholeAnnotation(source, index, job.monitor()));
    }

    const Handle var = write.frame(file, "var", uniqueGeneNames(info));
    if (!info.columnIds.empty()) {
        write.texts(var, "gene_ids", info.columnIds);
        appendToOrder(var, "gene_ids");
    }
    if (!info.otherFeatures.empty()) {
        std::vector<std::string> kinds(info.columns, "Gene Expression");
        for (const std::int32_t column : info.otherFeatures)
            kinds[column] = "Other";
        write.column(var, "feature_types", Annotation::fromTexts(kinds));
    }
    if (const std::vector<std::int8_t> isKept = variableGenesOf(job.info()); !isKept.empty()) {
        write.dataset(var, "highly_variable", boolType(), {isKept.size()}, isKept.data(), "array");
        appendToOrder(var, "highly_variable");
    }
    if (!hasAttribute(var, "column-order"))
        writeTexts(var, "column-order", {});
}

bool isAnalysisOfCells(const DatasetInfo& info) {
    return isOfCells(info.source) &&
           std::ranges::any_of(info.preparation.steps, [](const FittedStep& step) {
               return prepare::specOf(step).kind == prepare::StepSpec::Kind::Pca;
           });
}

void addAnalysis(hid_t annData, DiskFile& file, const ObsColumn& clusters, ExportJob& job) {
    AnalysisWriter writer(annData, file, clusters, job);
    writer.addQuality();
    writer.addColoursAndRecipe();
    if (job.info().rows() > 1 &&
        job.attempt("the components and neighbours", [&] { job.heldDataset(); }))
        writer.addComponentsAndNeighbours();
    // A record has a field for each cluster, and its type must fit in an object's header.
    if (constexpr int mostClusters = 200; job.k() <= mostClusters)
        writer.addMarkers();
    else
        job.warn(job.request().file + " lacks the markers, as the clusters are many. Export them "
                                      "by themselves ⟦option format markers⟧.");
}

} // namespace lloydscope::formats
