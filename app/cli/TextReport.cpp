#include "app/cli/TextReport.h"

#include "core/data/Text.h"

#include <algorithm>
#include <array>
#include <format>

namespace lloydscope::cli {
namespace {

using Line = std::array<std::string, 4>;

std::string table(const std::vector<Line>& lines) {
    // One very long name should not push every other line off the screen.
    constexpr std::size_t widest = 56;
    std::array<std::size_t, 4> widths{};
    for (const Line& line : lines) {
        for (std::size_t cell = 0; cell < line.size(); ++cell)
            widths[cell] = std::clamp(line[cell].size(), widths[cell], widest);
    }
    std::string text;
    for (const Line& line : lines) {
        text += std::format("{:<{}}  {:<{}}  {:<{}}  {}", line[0], widths[0], line[1], widths[1],
                            line[2], widths[2], line[3]);
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

Line describe(const CatalogueEntry& entry) {
    std::string shape;
    for (const std::int64_t length : entry.shape)
        shape += (shape.empty() ? "" : " x ") + formatCount(length);
    std::string note = printable(entry.problem);
    if (entry.isMatrix() && entry.shape.size() > 2)
        note = formatCount(entry.rows, "row") + " of " + formatCount(entry.columns, "column");
    const bool isGroup = entry.kind == CatalogueEntry::Kind::Group;
    const bool isLink = entry.kind == CatalogueEntry::Kind::Link;
    if (isLink && entry.isMatrix())
        note += note.empty() ? "link" : ", link";
    return {printable(entry.path), shape, isGroup ? "group" : entry.type, note};
}

std::string advice(const Catalogue& catalogue) {
    if (catalogue.isRunFile)
        return "This is a Lloydscope run file.";
    if (!catalogue.likeliest)
        return "This file has no dense matrix of numbers.";
    const std::string path = printable(catalogue.entries[*catalogue.likeliest].path);
    return catalogue.likeliestIsObvious
               ? "Without --dataset, cluster takes " + path + '.'
               : "Choose a matrix with --dataset; the likeliest is " + path + '.';
}

std::string ending(const Run& run) {
    const std::string iterations = formatCount(run.iterations(), "iteration");
    switch (run.stopReason) {
    case StopReason::Converged:
        return "converged after " + iterations;
    case StopReason::Limit:
        return "stopped at the limit of " + iterations;
    default:
        return "interrupted after " + iterations;
    }
}

std::string clusterSizes(const Snapshot& snapshot) {
    if (snapshot.k() > 12) {
        const auto [least, most] = std::ranges::minmax(snapshot.counts);
        if (least == most)
            return formatCount(most, "row") + " each";
        return formatCount(least) + " to " + formatCount(most, "row");
    }
    std::string sizes;
    for (const std::int64_t count : snapshot.counts)
        sizes += (sizes.empty() ? "" : "  ") + formatCount(count);
    return sizes;
}

} // namespace

std::string textReport(const Catalogue& catalogue) {
    if (catalogue.entries.empty())
        return "The file holds no datasets.\n";
    std::vector<Line> lines{{"PATH", "SHAPE", "TYPE", "NOTE"}};
    for (const CatalogueEntry& entry : catalogue.entries)
        lines.push_back(describe(entry));
    return table(lines) + '\n' + advice(catalogue) + '\n';
}

std::string textReport(const ClusterOutcome& outcome) {
    const DatasetInfo& dataset = outcome.dataset;
    const Run& run = outcome.run;
    std::string text;
    const auto add = [&](std::string_view caption, const std::string& value) {
        text += std::format("{:<9}{}\n", caption, printable(value));
    };
    std::string shape =
        formatCount(dataset.source.rows, "row") + " of " + formatCount(dataset.columns(), "column");
    if (!dataset.rowsLeftOut.empty())
        shape += ", " + formatCount(std::ssize(dataset.rowsLeftOut), "row") + " left out";
    add("Data", dataset.source.dataset + " in " + dataset.source.file);
    add("Shape", shape);
    add("Engine", run.engine + " (" + run.device + ')');
    add("Run", "K = " + formatCount(run.last.k()) + ", " + ending(run));
    add("Inertia", std::format("{:.9g}", run.inertia()));
    add("Sizes", clusterSizes(run.last));
    add("Seconds", std::format("read {:.3f}, upload {:.3f}, seeding {:.3f}, iterations {:.3f}, "
                               "write {:.3f}",
                               outcome.readSeconds, run.seconds.upload, run.seconds.seeding,
                               run.seconds.iterations, outcome.writeSeconds));
    add("Output", outcome.outputFile.empty() ? "none; -o run.h5 or -o labels.csv keeps the result"
                                             : outcome.outputFile);
    return text;
}

} // namespace lloydscope::cli
