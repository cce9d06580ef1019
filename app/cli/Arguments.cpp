#include "app/cli/Arguments.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/export/Curate.h"
#include "core/kmeans/Sweep.h"
#include "core/neighbours/Map.h"
#include "core/neighbours/Neighbours.h"
#include "core/prepare/LoadDataset.h"
#include "core/sources/Sources.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <ranges>

namespace lloydscope::cli {
namespace {

std::string requireText(const std::string& text) {
    return text.empty() ? "the value is empty" : "";
}

/// "RUN:N,N".
RowRequest parseWithin(const std::string& argument) {
    const SourceAddress parts = splitAtColon(argument);
    std::vector<int> clusters;
    for (const auto part : std::views::split(parts.dataset, ',')) {
        const char* end = part.data() + part.size();
        const auto [stop, fault] = std::from_chars(part.data(), end, clusters.emplace_back());
        if (fault != std::errc() || stop != end) {
            clusters.clear();
            break;
        }
    }
    if (clusters.empty()) {
        throw UsageError("--within takes a run file and the numbers of its clusters, such as " +
                         parts.file + ":3 or " + parts.file + ":3,5.");
    }
    return {{parts.file, {}}, clusters};
}

CLI::Option* addFileAndPath(CLI::App& command, const std::string& name, SourceAddress& address,
                            const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [&address](const std::string& text) { address = splitAtColon(text); }, help)
        ->check(requireText);
}

void addRunOption(CLI::App& command, const OptionSpec& spec, Options& options) {
    const std::string initial = spec.get(options);
    CLI::Option* option = nullptr;
    if (spec.type == OptionSpec::Type::Flag) {
        const bool isOn = initial == "true";
        option = command.add_flag_callback(
            (isOn ? "--no-" : "--") + spec.name,
            [&spec, &options, isOn] { spec.set(options, isOn ? "false" : "true"); },
            isOn ? "Switches off '" + spec.label + "'. When on: " + spec.help : spec.help);
    } else {
        option = command.add_option_function<std::string>(
            (spec.name.size() == 1 ? "-" : "--") + spec.name,
            [&spec, &options](const std::string& text) { spec.set(options, text); },
            spec.name == "k" ? spec.help : spec.help + " Default: " + initial + '.');
        option->type_name(spec.type == OptionSpec::Type::Real   ? "X"
                          : spec.name == "history-memory"       ? "MB"
                          : spec.name == "device"               ? "N,..."
                          : spec.type == OptionSpec::Type::Text ? "BYTES"
                                                                : "N");
        if (spec.type == OptionSpec::Type::Choice)
            option->option_text(CLI::detail::join(spec.choices, "|"))
                ->check(CLI::IsMember(spec.choices));
    }
    option->group("Run options");
}

void addMemoryLimit(CLI::App& command, std::int64_t& limit) {
    command
        .add_option_function<std::string>(
            "--memory-limit",
            [&limit](const std::string& text) { limit = parseBytes(text, "memory-limit"); },
            "The most memory to take for the rows' values, such as 500M or 16GiB. Rows that do not "
            "fit are read again in each pass. Default: what is free.")
        ->type_name("BYTES")
        ->group("Run options");
}

void addReadOption(CLI::App& command, const ReadOption& option, ReadOptions& reading) {
    command
        .add_option_function<std::string>(
            "--" + option.name,
            [&option, &reading](const std::string& text) {
                reading.*option.member = text;
                checkSpelling(reading);
            },
            option.help)
        ->option_text(option.valueName)
        ->check(requireText);
}

void addSource(CLI::App& command, SourceRequest& source) {
    command
        .add_option(
            "FILE", source.files,
            "An HDF5, Parquet, Arrow, NumPy, CSV, TSV, JSON Lines, Matrix Market, "
            "safetensors, fvecs, fbin, PNG, JPEG, TIFF, ENVI or PLY file, or a folder of shards. "
            "Several with equal columns make one matrix.")
        ->required()
        ->type_name("");
    command
        .add_option("--dataset", source.datasets,
                    "The matrix, table or group to read; may be left out when the file has one "
                    "obvious matrix. Repeat it to combine datasets of one group as columns.")
        ->option_text("PATH")
        ->allow_extra_args(false)
        ->check(requireText);
    for (const ReadOption& option : readOptionTable())
        addReadOption(command, option, source.reading);
}

void addRowChoice(CLI::App& command, RowRequest& rows) {
    const std::string group = "Rows, columns and preparation";
    CLI::Option* within =
        command
            .add_option_function<std::string>(
                "--within", [&rows](const std::string& text) { rows = parseWithin(text); },
                "Only the rows of these clusters of a run file; all others get the label -1. "
                "Example: run.h5:3.")
            ->option_text("RUN:N,...")
            ->check(requireText)
            ->group(group);
    addFileAndPath(command, "--rows", rows.list,
                   "Only these rows: a list of their numbers from 0, or a 0 or 1 for each. A run "
                   "file or an export of rows needs no PATH.")
        ->option_text("FILE:PATH")
        ->excludes(within)
        ->group(group);
}

void addStoredSource(CLI::App& command, SavedRunRequest& run) {
    for (const ReadOption& option : readOptionTable()) {
        if (option.member != &ReadOptions::featureAxis)
            addReadOption(command, option, run.reading);
    }
    command
        .add_option("--source", run.sourceFile,
                    "Where the run's source is now, if neither where it was nor beside the run.")
        ->option_text("FILE")
        ->check(requireText);
}

void addRecipePart(CLI::App& command, const RecipePart& part, Recipe& recipe) {
    std::string& value = recipe.*part.member;
    std::string help = part.help + (part.choices.empty() ? " Example: '" + part.example + "'."
                                                         : " Default: " + value + '.');
    if (part.member == &Recipe::columns || part.member == &Recipe::prepare)
        help += " Default: what preview suggests.";
    command.add_option("--" + part.name, value, help)
        ->option_text(part.choices.empty() ? "TEXT" : CLI::detail::join(part.choices, "|"))
        ->check(part.choices.empty() ? CLI::Validator(requireText, "")
                                     : CLI::IsMember(part.choices))
        ->group("Rows, columns and preparation");
}

CLI::Option* addForce(CLI::App& command, bool& force) {
    return command.add_flag("--force", force,
                            "Replace OUT even if Lloydscope did not write it, or it has been "
                            "changed or named since. An input is never replaced.");
}

void addCuration(CLI::App& command, ExportRequest& output, CLI::Option* file) {
    Curation& curation = output.curation;
    const auto addList = [&](const char* name, auto& values, const char* text, const char* help) {
        return command.add_option(name, values, help)
            ->option_text(text)
            ->delimiter(',')
            ->allow_extra_args(false);
    };
    const auto addLimit = [&](const char* name, bool isSimilarity, const char* help) {
        const auto set = [&curation, isSimilarity](double limit) {
            curation.duplicates = {isSimilarity, limit};
            validate({.duplicates = curation.duplicates}, 1);
        };
        return command.add_option_function<double>(name, set, help)->option_text("X");
    };
    const auto sampleOf = [&curation]() -> SampleOptions& {
        return curation.sample ? *curation.sample : curation.sample.emplace();
    };
    static const std::vector<std::string> kinds{"random", "typical", "spread"};
    CLI::Option* keep =
        addList("--keep", curation.keptClusters, "N,...", "Keep only these clusters.");
    CLI::Option* drop =
        addList("--drop", curation.droppedClusters, "N,...", "Drop these clusters.");
    CLI::Option* above = addLimit("--duplicates-above", true,
                                  "Rows with at least this cosine similarity are duplicates. The "
                                  "first of each group is kept.");
    CLI::Option* within = addLimit("--duplicates-within", false,
                                   "The same for rows at most this far apart, as prepared.");
    CLI::Option* sample = command.add_option_function<std::int64_t>(
        "--per-cluster", [sampleOf](std::int64_t rows) { sampleOf().rowsPerCluster = rows; },
        "Keep this many rows of each cluster.");
    CLI::Option* kind = command.add_option_function<std::string>(
        "--pick",
        [sampleOf](const std::string& name) {
            sampleOf().kind = SampleOptions::Kind(std::ranges::find(kinds, name) - kinds.begin());
        },
        "By chance, nearest to the centroid, or far from each other. Default: random.");
    for (CLI::Option* option :
         {keep, drop, above, within->excludes(above),
          sample->option_text("N")->check(CLI::PositiveNumber),
          kind->option_text("random|typical|spread")->check(CLI::IsMember(kinds))->needs(sample),
          addList("--fields", output.fields, "NAME,...",
                  "Annotations, columns, the vectors, row, cluster, cluster_name, annotation, "
                  "distance, map_x and map_y. Default: the id, the text, the cluster, its name, "
                  "and any annotation and map."),
          command
              .add_option("--text", output.text,
                          "The annotation with the rows' texts. Default: the likeliest.")
              ->option_text("NAME")
              ->check(requireText),
          command.add_flag("--keyword-names", output.namesByKeywords,
                           "Name each cluster that has no name by its first three keywords.")})
        option->needs(file)->group("Texts, and the rows of Parquet, JSON Lines and CSV");
}

void addMarkers(CLI::App& command, ExportRequest& output, CLI::Option* file) {
    const auto setTest = [&output](const std::string& name) {
        output.markers.test =
            name == "welch" ? MarkerOptions::Test::Welch : MarkerOptions::Test::Wilcoxon;
    };
    for (CLI::Option* option :
         {command.add_option_function<std::string>("--test", setTest, "Default: wilcoxon.")
              ->option_text("wilcoxon|welch")
              ->check(CLI::IsMember(std::vector<std::string>{"wilcoxon", "welch"})),
          command
              .add_option("--against", output.markers.against,
                          "Hold each cluster against this one. Default: against all other rows.")
              ->option_text("N")
              ->check(CLI::NonNegativeNumber),
          command.add_flag(
              "--by-annotation", output.testsAnnotation,
              "Test the groups of the annotation that a workspace has, in place of the clusters."),
          command
              .add_option("--values-from", output.valuesFrom,
                          "Test the columns of another matrix in the file, such as /X.")
              ->option_text("PATH")
              ->check(requireText)})
        option->needs(file)->group("Markers");
}

CLI::Option* addOutput(CLI::App& command, ExportRequest& output) {
    CLI::Option* file =
        command
            .add_option("-o,--output", output.file,
                        "The file to write. Its ending picks the first format that suits the "
                        "data: .h5 is the run file.")
            ->type_name("OUT")
            ->check(requireText)
            ->group("Output");
    std::vector<std::string> names;
    std::string help = "What to write, where the ending does not say.";
    for (const ExportFormat& format : exportFormats()) {
        names.push_back(format.name);
        help += '\n' + format.name + " (" + format.extensions.front() + "): " + format.help;
    }
    for (CLI::Option* option :
         {command.add_option("--format", output.format, help)
              ->option_text("NAME")
              ->check(CLI::IsMember(names)),
          command.add_option("--cluster", output.cluster, "Write only the rows of this cluster.")
              ->option_text("N"),
          command
              .add_option("--label-column", output.column,
                          "The name of the new column in a copy of the source. Default: cluster.")
              ->option_text("NAME")
              ->check(requireText),
          command.add_flag(
              "--map", output.makesMap,
              "Lay out the rows on a map too, if the run has none. It goes into a run "
              "file or the kept rows, into AnnData's obsm, or becomes the points of a VTP file."),
          addForce(command, output.rules.force)})
        option->needs(file)->group("Output");
    addCuration(command, output, file);
    addMarkers(command, output, file);
    return file;
}

void addJson(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object instead of text.");
}

CLI::App* addList(CLI::App& program, ListRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand("list", "Show what a file holds.");
    command
        ->add_option("FILE", request.file,
                     "An HDF5, Parquet, Arrow, NumPy, CSV, TSV, JSON Lines, Matrix Market, "
                     "safetensors, fvecs, fbin, PNG, JPEG, TIFF, ENVI or PLY file.")
        ->required()
        ->type_name("");
    for (const ReadOption& option : readOptionTable()) {
        if (option.member == &ReadOptions::encoding || option.member == &ReadOptions::header)
            addReadOption(*command, option, request.reading);
    }
    addJson(*command, arguments.json);
    return command;
}

CLI::App* addPreview(CLI::App& program, PreviewRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand(
        "preview", "Show a matrix's first rows, its columns and a suggested preparation.");
    addSource(*command, request.source);
    command->add_option("--head", request.headRows, "How many rows to show. Default: 5.")
        ->option_text("N")
        ->check(CLI::Range(0, 1'000'000));
    addJson(*command, arguments.json);
    return command;
}

CLI::App* addCluster(CLI::App& program, ClusterRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand("cluster", "Cluster the rows of a matrix.");
    addSource(*command, request.data.source);
    addRowChoice(*command, request.data.rows);
    addJson(*command, arguments.json);
    for (const RecipePart& part : recipeTable())
        addRecipePart(*command, part, request.data.recipe);
    for (const OptionSpec& spec : optionTable())
        addRunOption(*command, spec, request.options);
    addFileAndPath(
        *command, "--centroids", request.centroids,
        "Run textbook Lloyd from the rows of this dataset, in the units of the prepared data; -k "
        "may then be left out. A run file needs no PATH.")
        ->option_text("FILE:PATH")
        ->excludes("--init")
        ->group("Run options");
    addMemoryLimit(*command, arguments.memoryLimit);
    CLI::Option* output = addOutput(*command, request.output);
    for (CLI::Option* option :
         {command
              ->add_option("--checkpoint-every", request.checkpointSeconds,
                           "How often an unfinished run is saved as OUT.checkpoint. Default: 600.")
              ->option_text("SECONDS")
              ->check(CLI::NonNegativeNumber),
          command->add_flag(
              "--resume", request.resume,
              "Go on from OUT.checkpoint, if it is there. --force alone starts over.")})
        option->needs(output)->group("Output");
    command->footer(
        "Ctrl-C ends the run and, unless under mpirun, still writes its last finished iteration, "
        "though never over a finished result. A fast start that has made a pass ends with one "
        "exact assignment.");
    return command;
}

CLI::App* addAssign(CLI::App& program, AssignRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand(
        "assign", "Label new rows with a saved run's preparation and centroids.");
    addSource(*command, request.data.source);
    addRowChoice(*command, request.data.rows);
    command->add_option("--model", request.model, "The run file.")
        ->option_text("RUN")
        ->required()
        ->check(requireText);
    addJson(*command, arguments.json);
    addRecipePart(*command, *std::ranges::find(recipeTable(), &Recipe::where, &RecipePart::member),
                  request.data.recipe);
    for (const char* name : {"engine", "threads", "device", "gpu-memory-limit"})
        addRunOption(*command, optionSpec(name), request.options);
    addMemoryLimit(*command, arguments.memoryLimit);
    addOutput(*command, request.output);
    return command;
}

CLI::App* addSweep(CLI::App& program, SweepRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand(
        "sweep", "Cluster with each of several K, score them, and suggest one.");
    addSource(*command, request.data.source);
    addRowChoice(*command, request.data.rows);
    command
        ->add_option_function<std::string>(
            "-k", [&request](const std::string& text) { request.ks = parseKs(text); },
            "The numbers of clusters to try.")
        ->option_text("FROM:TO|K,K,...")
        ->required();
    addJson(*command, arguments.json);
    for (const RecipePart& part : recipeTable())
        addRecipePart(*command, part, request.data.recipe);
    for (const char* name : {"refine", "restarts", "seed", "init", "tolerance", "max-iterations",
                             "engine", "threads", "device", "gpu-memory-limit"})
        addRunOption(*command, optionSpec(name), request.options);
    addMemoryLimit(*command, arguments.memoryLimit);
    return command;
}

/// What knn and map have in common.
void addGraphOptions(CLI::App& command, DataRequest& data, ExportRequest& output,
                     const std::string& outputHelp, Arguments& arguments) {
    addSource(command, data.source);
    addRowChoice(command, data.rows);
    addJson(command, arguments.json);
    for (const RecipePart& part : recipeTable())
        addRecipePart(command, part, data.recipe);
    command.add_option("-o,--output", output.file, outputHelp)
        ->type_name("OUT")
        ->required()
        ->check(requireText)
        ->group("Output");
    addForce(command, output.rules.force)->group("Output");
}

CLI::App* addKnn(CLI::App& program, NeighboursRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand("knn", "Find each row's nearest rows, exactly.");
    command
        ->add_option("-n,--neighbours,--neighbors", request.count,
                     "How many for each row, up to 256. Default: 15.")
        ->option_text("N");
    addFileAndPath(*command, "--queries", request.queries,
                   "Find the neighbours of these rows instead, prepared as FILE's are.")
        ->option_text("FILE[:PATH]");
    addGraphOptions(*command, request.data, request.output,
                    "The HDF5 file to write, with /indices and /distances.", arguments);
    for (const char* name : {"engine", "threads", "device", "gpu-memory-limit"})
        addRunOption(*command, optionSpec(name), request.options);
    return command;
}

CLI::App* addMap(CLI::App& program, MapRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand(
        "map", "Lay the rows out in 2-D or 3-D as UMAP does, so that neighbours lie together.");
    command
        ->add_option("-n,--neighbours,--neighbors", request.map.neighbours,
                     "The rows of a neighbourhood, from 2 to 256. More keep more of the large "
                     "structure, and fewer more detail. Default: 15.")
        ->option_text("N");
    command
        ->add_option("--min-distance,--min-dist", request.map.minDistance,
                     "From 0 to 1. The less, the more tightly neighbours are packed. Default: 0.1.")
        ->option_text("X");
    command->add_option("--dimensions", request.map.dimensions, "Default: 2.")->option_text("2|3");
    addGraphOptions(*command, request.data, request.output, "The .npy, .csv or .tsv file to write.",
                    arguments);
    for (const char* name : {"seed", "engine", "threads", "device", "gpu-memory-limit"})
        addRunOption(*command, optionSpec(name), request.options);
    return command;
}

CLI::App* addExport(CLI::App& program, ExportRunRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand("export", "Write a saved run in another format.");
    command->add_option("RUN", request.run.file, "A run file.")->required()->type_name("");
    command
        ->add_option("--run", request.run.name,
                     "Which run of a workspace. Default: the one that it showed.")
        ->option_text("NAME")
        ->check(requireText);
    addStoredSource(*command, request.run);
    addJson(*command, arguments.json);
    addMemoryLimit(*command, arguments.memoryLimit);
    addOutput(*command, request.output)->required();
    return command;
}

CLI::App* addCompare(CLI::App& program, CompareRequest& request, Arguments& arguments) {
    CLI::App* command = program.add_subcommand(
        "compare", "Cross-tabulate a run with another or with an annotation, and score the match.");
    command->add_option("RUN", request.run.file, "A run file.")->required()->type_name("");
    CLI::Option* other =
        addFileAndPath(*command, "OTHER", request.other,
                       "Another run file, or FILE:PATH with one whole number for each row.")
            ->type_name("");
    command
        ->add_option("--annotation", request.annotation,
                     "An annotation or a column of the run's source, in place of OTHER.")
        ->option_text("NAME")
        ->check(requireText)
        ->excludes(other);
    const auto nameRuns = [&request](const std::vector<std::string>& names) {
        request.run.name = names.front();
        request.otherName = names.size() > 1 ? names[1] : "";
    };
    command
        ->add_option_function<std::vector<std::string>>(
            "--run", nameRuns,
            "Which run of a workspace. Given twice, the second is OTHER's or, without "
            "OTHER, of the same workspace.")
        ->option_text("NAME")
        ->allow_extra_args(false)
        ->check(requireText);
    addStoredSource(*command, request.run);
    CLI::Option* output =
        command->add_option("-o,--output", request.output, "Write the table as .csv or .tsv.")
            ->type_name("OUT")
            ->check(requireText);
    addForce(*command, request.force)->needs(output);
    addJson(*command, arguments.json);
    return command;
}

CompareRequest checked(const CompareRequest& request, const CLI::App& command) {
    const std::size_t names = command.count("--run");
    if (names > (request.annotation.empty() ? 2 : 1))
        throw UsageError("Two things are compared at a time. Give fewer --run.");
    if (request.other.file.empty() && request.annotation.empty() && names < 2) {
        throw UsageError("Say what to compare with: another run file, --annotation NAME or, in a "
                         "workspace, --run twice.");
    }
    return request;
}

NeighboursRequest checked(const NeighboursRequest& request) {
    checkSpelling(request.data.recipe);
    validateNeighbourCount(request.count, Neighbours::mostRows, true);
    return request;
}

MapRequest checked(MapRequest request) {
    checkSpelling(request.data.recipe);
    request.map.seed = request.options.seed;
    validate(request.map);
    return request;
}

ClusterRequest checked(ClusterRequest request, const CLI::App& command) {
    checkSpelling(request.data.recipe);
    const bool hasK = command.count("-k") > 0;
    // Options that contradict each other, whatever the data.
    Options options = request.options;
    options.k = hasK ? options.k : 1;
    options.init = request.centroids.file.empty() ? options.init : Init::Given;
    validate(options, options.k, 1);
    if (!hasK && request.centroids.file.empty())
        throw UsageError("Give the number of clusters with -k, or a start with --centroids.");
    request.options.k = hasK ? request.options.k : 0;
    return request;
}

} // namespace

Arguments parseArguments(int argc, const char* const* argv) {
    CLI::App program(
        "Exact k-means for HDF5, Parquet, NumPy, CSV and image files, on the GPU or the CPU.",
        "lloydscope-cli");
    program.set_version_flag("--version", "lloydscope-cli " LLOYDSCOPE_VERSION);
    program.require_subcommand(0, 1);
    Arguments arguments;
    ListRequest list;
    PreviewRequest preview;
    ClusterRequest cluster;
    AssignRequest assign;
    SweepRequest sweep;
    NeighboursRequest knn;
    MapRequest map;
    ExportRunRequest exportRun;
    CompareRequest compare;
    const CLI::App* listCommand = addList(program, list, arguments);
    const CLI::App* previewCommand = addPreview(program, preview, arguments);
    const CLI::App* clusterCommand = addCluster(program, cluster, arguments);
    const CLI::App* assignCommand = addAssign(program, assign, arguments);
    const CLI::App* sweepCommand = addSweep(program, sweep, arguments);
    const CLI::App* knnCommand = addKnn(program, knn, arguments);
    const CLI::App* mapCommand = addMap(program, map, arguments);
    const CLI::App* exportCommand = addExport(program, exportRun, arguments);
    const CLI::App* compareCommand = addCompare(program, compare, arguments);
    program.footer("Example: lloydscope-cli cluster cells.h5ad --dataset /X -k 10 -o run.h5\n"
                   "Each subcommand has its own --help.\n"
                   "Exit status: 0 done, 1 bad input or failed run, 2 bad usage, 130 interrupted.");
    try {
        program.parse(argc, argv);
        if (program.get_subcommands().empty()) {
            throw UsageError("Name a subcommand: list, preview, cluster, assign, sweep, knn, map, "
                             "compare or export.");
        }
        const CLI::App* command = program.get_subcommands().front();
        arguments.subcommand = command->get_name();
        const CLI::Option* device = command->get_option_no_throw("--device");
        arguments.namesDevice = device != nullptr && device->count() > 0;
        checkSpelling(assign.data.recipe);
        checkSpelling(sweep.data.recipe);
        validate(assign.options, assign.options.k, 1);
        if (command == listCommand)
            arguments.request = list;
        else if (command == previewCommand)
            arguments.request = preview;
        else if (command == clusterCommand)
            arguments.request = checked(cluster, *command);
        else if (command == assignCommand)
            arguments.request = assign;
        else if (command == sweepCommand)
            arguments.request = sweep;
        else if (command == knnCommand)
            arguments.request = checked(knn);
        else if (command == mapCommand)
            arguments.request = checked(map);
        else if (command == exportCommand)
            arguments.request = exportRun;
        else if (command == compareCommand)
            arguments.request = checked(compare, *command);
    } catch (const CLI::CallForHelp&) {
        arguments.request = TextRequest{program.help()};
    } catch (const CLI::CallForVersion&) {
        arguments.request = TextRequest{program.version() + '\n'};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return arguments;
}

} // namespace lloydscope::cli
