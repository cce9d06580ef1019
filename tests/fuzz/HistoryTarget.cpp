#include "core/sources/Sources.h"
#include "core/sources/hdf5/Objects.h"
#include "core/store/RunFile.h"
#include "tests/fuzz/Script.h"
#include "tests/fuzz/Target.h"

#include <algorithm>
#include <sstream>

// An input's first byte picks a sample run file, and the rest is a script that edits it.
namespace lloydscope::fuzz {
namespace {

using namespace hdf5;

constexpr std::array samples{SAMPLE_FOLDER "/run-format-1.h5",
                             SAMPLE_FOLDER "/workspace-format-1.h5",
                             SAMPLE_FOLDER "/annotated-format-2.h5"};

constexpr const char* options = R"(0
/@format_version i8 - 1
/@rows_filtered i8 - 1
/@stop_reason s - limit
/@k i8 - 2
/@history_memory i8 - 0
/@device s - 0,1
/@tolerance f8 - 0.5)";

constexpr const char* source = R"(0
/source@rows i8 - 6
/source@columns i8 - 4
/source@subject s - cells
/source/axes@count i8 - 3
/source/axes@column_axis i8 - 2
/source/axes/1@length i8 - 3
/source/annotations@row_names i8 - 0
/model/steps@count i8 - 6)";

constexpr const char* names = R"(0
/row_names S4 6 a b
/cluster_names s 2 a b
/source/column_names s 4 a b
/source/members s 1 u
/preview@dimensions i8 - 2
/preview@axis_names s 3 x y z)";

constexpr const char* checkpoint = R"(0
/@resume_starts i8 - 1
/@resume_depth i8 - 2
/@resume_failures i8 - 0
/@resume_patience i8 - 3
/@resume_draws i8 - 9
/@resume_given_seeds i8 - 0
/@resume_repairs i8 - 4
/@resume_repair_failures i8 - 1
/@resume_was_auto i8 - 0
/@within s - some
/chosen_rows i8 5 0 1 3 4 5)";

constexpr const char* passes = R"(0
/@format_version i8 - 2
/@init s - auto
/@quick i8 - 0
/history/pass_centroids f4 4x2 0 1 2 3 4 5 6 7)";

constexpr const char* withoutSteps = R"(0
/history/start_labels gone
/history/move_gaps gone
/distances gone
/@iteration i8 - 1)";

constexpr const char* workspace = R"(1
/workspace@shown i8 - 3
/workspace/view@plane i8 - 0
/workspace/view@cluster i8 - 1
/workspace/runs/2@parent i8 - 1
/workspace/runs/2@parent_cluster i8 - 0)";

/// What the views do with a run, which they trust.
void stepThrough(const ListedRun& listed) {
    const Run& run = *listed.run;
    const DatasetInfo& dataset = *listed.dataset;
    expect(std::ssize(run.last.labels) == dataset.rows() && dataset.rows() > 0);
    expect(std::ssize(dataset.sourceLabels(run.last.labels)) == dataset.source.rows);
    expect(listed.shownIteration >= 1 && listed.shownIteration <= run.iterations());
    for (const std::int64_t row : listed.preview->rows)
        expect(row >= 0 && row < dataset.rows());
    if (!run.history.canStep())
        return;
    for (int pass = 1; pass <= run.history.passes(); ++pass) {
        const Matrix& centroids = run.history.passCentroids(pass);
        expect(centroids.rows == run.last.k() && centroids.columns == dataset.columns());
    }
    Snapshot snapshot;
    for (const int iteration : {listed.shownIteration, 1, run.iterations()}) {
        seek(snapshot, run.history, iteration);
        expect(snapshot.centroids == centroidsAt(run.history, iteration));
        expect(std::ranges::min(snapshot.counts) >= 0);
    }
    expect(snapshot == run.last);
}

bool run(std::string_view input) {
    if (input.empty())
        return false;
    const std::string file =
        inputFile(contentOf(samples[static_cast<unsigned char>(input[0]) % samples.size()]));
    applyScript(Handle(H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)), input.substr(1));
    try {
        Monitor monitor;
        const ListedRun main = asListed(readRunFile(file, monitor));
        stepThrough(main);
        for (const ListedRun& listed :
             readWorkspace(file, main, monitor).value_or(Workspace()).runs)
            stepThrough(listed);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// The line that writes a dataset of numbers as it is.
std::string lineOf(hid_t dataset, const CatalogueEntry& entry) {
    std::ostringstream line;
    line.precision(17);
    line << entry.path << ' ' << entry.type[0] << H5Tget_size(Handle(H5Dget_type(dataset)));
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < entry.shape.size(); ++axis) {
        line << (axis == 0 ? ' ' : 'x') << entry.shape[axis];
        count *= entry.shape[axis];
    }
    std::vector<double> values(count);
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    for (const double value : values)
        line << ' ' << value;
    return line.str();
}

/// A seed for each dataset of numbers whose path starts so.
void addDatasets(int sample, std::string_view start, std::vector<std::string>& seeds) {
    Monitor monitor;
    const Handle file = openFile(samples[sample]);
    for (const CatalogueEntry& entry : readCatalogue(samples[sample], monitor).entries) {
        const bool isNumbers = entry.type.starts_with("int") || entry.type.starts_with("float");
        if (isNumbers && entry.path.starts_with(start)) {
            const Handle dataset(H5Dopen2(file, entry.path.c_str(), H5P_DEFAULT));
            seeds.push_back(std::to_string(sample) + '\n' + lineOf(dataset, entry));
        }
    }
}

std::vector<std::string> seeds() {
    std::vector<std::string> all{options, source,       names,    checkpoint,
                                 passes,  withoutSteps, workspace};
    addDatasets(0, "/", all);
    // The first sample's rows barely move.
    for (const char* start :
         {"/history/", "/workspace/numbers", "/workspace/sel", "/workspace/view"})
        addDatasets(1, start, all);
    addDatasets(2, "/workspace/annotations", all);
    return all;
}

} // namespace

constinit const Target history{"history", run, seeds};

} // namespace lloydscope::fuzz
