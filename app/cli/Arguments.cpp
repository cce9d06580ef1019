#include "app/cli/Arguments.h"

#include "core/data/Error.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace lloydscope::cli {
namespace {

std::string requireText(const std::string& text) {
    return text.empty() ? "the value is empty" : "";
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
        option->type_name(spec.type == OptionSpec::Type::Real ? "X" : "N");
        if (spec.type == OptionSpec::Type::Choice)
            option->option_text(CLI::detail::join(spec.choices, "|"))
                ->check(CLI::IsMember(spec.choices));
    }
    option->group("Run options");
}

CLI::App* addList(CLI::App& program, ListRequest& request) {
    CLI::App* command = program.add_subcommand("list", "Show the datasets of an HDF5 file.");
    command->add_option("FILE", request.file, "An HDF5 file.")->required()->type_name("");
    command->add_flag("--json", request.json, "Print one JSON object instead of a table.");
    return command;
}

CLI::App* addCluster(CLI::App& program, ClusterRequest& request) {
    CLI::App* command = program.add_subcommand("cluster", "Cluster the rows of a dataset.");
    command->add_option("FILE", request.file, "An HDF5 file.")->required()->type_name("");
    command
        ->add_option("--dataset", request.dataset,
                     "The dataset to cluster; its last axis is the columns. May be left out when "
                     "the file has one obvious matrix.")
        ->type_name("PATH")
        ->check(requireText);
    command
        ->add_option("-o,--output", request.outputFile,
                     "Write the run file (HDF5) or, to a name that ends in .csv, the labels.")
        ->type_name("OUT")
        ->check(requireText);
    command->add_flag("--json", request.json, "Print one JSON object instead of a summary.");
    for (const OptionSpec& spec : optionTable())
        addRunOption(*command, spec, request.options);
    command
        ->add_option("--centroids", request.centroids,
                     "Start from the rows of this dataset, in the source's units; -k may then be "
                     "left out. A run file needs no PATH.")
        ->option_text("FILE:PATH")
        ->check(requireText)
        ->excludes("--init")
        ->group("Run options");
    command->footer("Ctrl-C ends the run and still writes its last finished iteration.");
    return command;
}

ClusterRequest::Output outputKind(const std::string& file) {
    if (file.empty())
        return ClusterRequest::Output::None;
    const std::string extension =
        CLI::detail::to_lower(std::filesystem::path(file).extension().string());
    if (extension == ".csv")
        return ClusterRequest::Output::LabelsCsv;
    // A run file under one of these names would only mislead.
    for (const char* other : {".gz", ".h5ad", ".json", ".npy", ".npz", ".parquet", ".png", ".tif",
                              ".tiff", ".tsv", ".txt", ".vtp", ".xlsx"}) {
        if (extension == other) {
            throw UsageError("-o does not write " + extension +
                             " files. Use .h5 for the run file or .csv for the labels.");
        }
    }
    return ClusterRequest::Output::RunFile;
}

} // namespace

Request parseArguments(int argc, const char* const* argv) {
    CLI::App program("Exact k-means for HDF5 files, on the GPU or the CPU.", "lloydscope-cli");
    program.set_version_flag("--version", "lloydscope-cli " LLOYDSCOPE_VERSION);
    program.require_subcommand(0, 1);
    ListRequest list;
    ClusterRequest cluster;
    const CLI::App* listCommand = addList(program, list);
    const CLI::App* clusterCommand = addCluster(program, cluster);
    program.footer("Example: lloydscope-cli cluster cells.h5ad --dataset /X -k 10 -o run.h5\n"
                   "Each subcommand has its own --help.\n"
                   "Exit status: 0 done, 1 bad input or failed run, 2 bad usage, 130 interrupted.");
    try {
        program.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        return TextRequest{program.help()};
    } catch (const CLI::CallForVersion&) {
        return TextRequest{program.version() + '\n'};
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    } catch (const Error& error) {
        throw UsageError(error.what());
    }

    if (listCommand->parsed())
        return list;
    if (!clusterCommand->parsed())
        throw UsageError("Name a subcommand: list or cluster.");
    cluster.hasK = clusterCommand->count("-k") > 0;
    if (!cluster.hasK && cluster.centroids.empty())
        throw UsageError("Give the number of clusters with -k, or a start with --centroids.");
    cluster.output = outputKind(cluster.outputFile);
    return cluster;
}

} // namespace lloydscope::cli
