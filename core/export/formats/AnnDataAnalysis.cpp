#include "core/base/Text.h"
#include "core/export/formats/AnnDataCells.h"
#include "core/matrix/Quality.h"
#include "core/neighbours/Graph.h"
#include "core/prepare/Steps.h"

#include <cmath>
#include <filesystem>
#include <numeric>

namespace lloydscope::formats {
namespace {

using namespace hdf5;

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
        const Palette palette = m_job.palette();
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
        const Neighbours near = findGraphNeighbours(rows, nullptr, count, m_job.monitor(),
                                                    m_job.heldDataset().accelerator.get());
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

    /// `tested` has the name and the categories of the groups that the job tests.
    void addMarkers(const ObsColumn& tested, bool isCopy) {
        constexpr int mostGenes = 1000;
        const auto [table, source] = m_job.markers();
        std::vector<int> ranked;
        for (int cluster = 0; cluster < std::ssize(table.groups); ++cluster) {
            if (!table.groups[cluster].ranking.empty())
                ranked.push_back(cluster);
        }
        if (ranked.empty())
            return;
        const auto genes = hsize_t(std::min(mostGenes, source.columns));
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
                check(H5Tinsert(type, tested.categories[cluster].c_str(), size * place++, field));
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
        m_write.text(params, "groupby", tested.name);
        m_write.text(params, "reference", against ? tested.categories[*against] : "rest");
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

} // namespace

bool isAnalysisOfCells(const DatasetInfo& info) {
    return isOfCells(info.source) &&
           std::ranges::any_of(info.preparation.steps, [](const FittedStep& step) {
               return prepare::specOf(step).kind == prepare::StepSpec::Kind::Pca;
           });
}

void addAnalysis(hid_t annData, DiskFile& file, const ObsColumn& clusters,
                 const std::string& annotation, bool isCopy, ExportJob& job) {
    AnalysisWriter writer(annData, file, clusters, job);
    writer.addQuality();
    writer.addColoursAndRecipe();
    if (job.info().rows() > 1 &&
        job.attempt("the components and neighbours", [&] { job.heldDataset(); }))
        writer.addComponentsAndNeighbours();
    ObsColumn tested = clusters;
    if (const MatrixGroups* groups = job.testedGroups()) {
        tested = {annotation, {}, {}};
        for (const OwnAnnotation::Group& group : groups->groups)
            tested.categories.push_back(group.name);
    }
    // A record has a field for each cluster, and its type must fit in an object's header.
    if (constexpr int mostClusters = 200; std::ssize(tested.categories) <= mostClusters)
        writer.addMarkers(tested, isCopy);
    else
        job.warn(job.request().file + " lacks the markers, as the clusters are many. Export them "
                                      "by themselves ⟦option format markers⟧.");
}

} // namespace lloydscope::formats
