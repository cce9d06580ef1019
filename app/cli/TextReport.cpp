#include "app/cli/Reports.h"

#include "app/cli/Console.h"
#include "app/command/Command.h"
#include "core/base/Text.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::cli {
namespace {

using Line = std::vector<std::string>;

/// The lines have equally many cells.
std::string table(const std::vector<Line>& lines) {
    // One very long name should not push every other line off the screen.
    constexpr std::size_t widest = 56;
    std::vector<std::size_t> widths(lines.front().size());
    for (const Line& line : lines) {
        for (std::size_t cell = 0; cell < line.size(); ++cell)
            widths[cell] = std::clamp(line[cell].size(), widths[cell], widest);
    }
    std::string text;
    for (const Line& line : lines) {
        for (std::size_t cell = 0; cell < line.size(); ++cell)
            text += formatText("{:<{}}  ", line[cell], widths[cell]);
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string captioned(std::string_view caption, const std::string& value) {
    return formatText("{:<9}{}\n", caption, printable(value));
}

std::string recipeLines(const Recipe& recipe, const std::string& reason) {
    const std::string flags = flagsOf(recipe);
    return captioned("Recipe", flags.empty() ? "none: the values as they are" : flags) +
           (reason.empty() ? "" : captioned("", reason));
}

std::string dataLines(const DatasetInfo& dataset, const std::string& recipeReason) {
    std::string shape =
        formatCount(dataset.source.rows, "row") + " of " + formatCount(dataset.columns(), "column");
    if (!dataset.rowsLeftOut.empty())
        shape += ", " + formatCount(std::ssize(dataset.rowsLeftOut), "row") + " left out";
    return captioned("Data", dataset.source.title()) +
           (dataset.recipe.within ? captioned("Within", dataset.recipe.within.title) : "") +
           recipeLines(dataset.recipe, recipeReason) + captioned("Shape", shape);
}

Line describe(const CatalogueEntry& entry) {
    std::string shape;
    for (const std::int64_t length : entry.shape)
        shape += (shape.empty() ? "" : " x ") + formatCount(length);
    std::string note = printable(withFlags(entry.problem));
    const bool isAsStored = entry.shape == std::vector{entry.rows, entry.columns} ||
                            (entry.shape == std::vector{entry.rows} && entry.columns == 1);
    if (entry.isMatrix() && !isAsStored)
        note = formatCount(entry.rows, "row") + " of " + formatCount(entry.columns, "column");
    if (entry.isMatrix() && !entry.layout.empty())
        note += note.empty() ? entry.layout : " (" + entry.layout + ')';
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
        return "This file has no matrix of numbers.";
    const std::string path = printable(catalogue.entries[*catalogue.likeliest].path);
    return catalogue.likeliestIsObvious
               ? "Without --dataset, cluster takes " + path + '.'
               : "Choose a matrix with --dataset; the likeliest is " + path + '.';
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

std::string figure(double value) {
    return std::isnan(value) ? "-" : formatText("{:.6g}", value);
}

std::string headTable(const Overview& overview) {
    constexpr int mostColumns = 8;
    const SourceInfo& source = overview.source;
    const int shown = std::min(source.columns, mostColumns);
    std::vector<Line> lines{{"ROW"}};
    for (int column = 0; column < shown; ++column)
        lines.back().push_back(printable(source.columnName(column)));
    for (std::int64_t row = 0; row < overview.headRows; ++row) {
        lines.push_back({source.rowNames
                             ? printable(overview.headAnnotations[*source.rowNames].text(row))
                             : std::to_string(row)});
        for (int column = 0; column < shown; ++column)
            lines.back().push_back(figure(overview.head[row * source.columns + column]));
    }
    for (Line& line : lines)
        line.emplace_back(shown < source.columns ? "..." : "");
    return table(lines);
}

std::string columnTable(const Overview& overview) {
    constexpr int mostColumns = 40;
    double total = 0;
    for (const ColumnSummary& column : overview.columns)
        total += column.variance;
    std::vector<Line> lines{{"COLUMN", "MINIMUM", "MEAN", "MAXIMUM", "VARIANCE", "MISSING", ""}};
    const int columns = int(overview.columns.size());
    const int shown = columns > mostColumns ? 10 : columns;
    for (int index = 0; index < shown; ++index) {
        const ColumnSummary& column = overview.columns[index];
        const bool isEmpty = column.missing == overview.rowsSeen;
        const auto of = [&](double value) { return isEmpty ? "-" : figure(value); };
        lines.push_back({printable(overview.source.columnName(index)), of(column.minimum),
                         of(column.mean), of(column.maximum),
                         formatText("{:.1f} %", total > 0 ? 100 * column.variance / total : 0),
                         formatCount(column.missing), column.isIdentifier ? "identifier" : ""});
    }
    return table(lines) + (shown < columns
                               ? "and " + formatCount(columns - shown) + " more; --json has all\n"
                               : "");
}

std::string axesLine(const SourceInfo& source) {
    std::string text;
    for (const Axis& axis : source.axes) {
        text +=
            formatText("{}{}: {}", text.empty() ? "" : "; ",
                       axis.name.empty() ? std::to_string(&axis - source.axes.data()) : axis.name,
                       formatCount(axis.length));
        if (!axis.values.empty()) {
            text += formatText(", {} to {}{}{}", figure(axis.values.front()),
                               figure(axis.values.back()), axis.unit.empty() ? "" : " ", axis.unit);
        }
        if (&axis == source.spectralAxis())
            text += " (the columns)";
    }
    return text;
}

/// The partners lie on the diagonal.
std::string wholeCrossTable(const CompareOutcome& outcome) {
    const CrossTable& cross = outcome.table;
    const std::vector<std::int32_t> order = cross.matchedOrder();
    std::vector<Line> lines{{"FIRST \\ SECOND"}};
    for (const std::int32_t second : order)
        lines.back().push_back(printable(clusterName(outcome.second.names, second)));
    lines.back().emplace_back("ALL");
    for (int first = 0; first < std::ssize(cross.firstTotals); ++first) {
        lines.push_back({printable(clusterName(outcome.first.names, first))});
        for (const std::int32_t second : order) {
            const std::int64_t rows = cross.at(first, second);
            lines.back().push_back(rows > 0 ? formatCount(rows) : ".");
        }
        lines.back().push_back(formatCount(cross.firstTotals[first]));
    }
    lines.push_back({"ALL"});
    for (const std::int32_t second : order)
        lines.back().push_back(formatCount(cross.secondTotals[second]));
    lines.back().push_back(formatCount(cross.rows));
    return table(lines);
}

std::string fullestCells(const CompareOutcome& outcome) {
    const CrossTable& cross = outcome.table;
    std::vector<CrossTable::Cell> cells(std::min<std::size_t>(cross.cells.size(), 30));
    const auto rank = [](const CrossTable::Cell& cell) { return std::pair(-cell.rows, cell); };
    std::ranges::partial_sort_copy(cross.cells, cells, {}, rank, rank);
    std::vector<Line> lines{{"FIRST", "SECOND", "ROWS", "OF FIRST", "OF SECOND"}};
    for (const auto& [first, second, rows] : cells) {
        const auto share = [rows](std::int64_t all) {
            return formatText("{:.1f} %", 100.0 * double(rows) / double(all));
        };
        lines.push_back({printable(clusterName(outcome.first.names, first)),
                         printable(clusterName(outcome.second.names, second)), formatCount(rows),
                         share(cross.firstTotals[first]), share(cross.secondTotals[second])});
    }
    const std::int64_t more = std::ssize(cross.cells) - std::ssize(cells);
    return table(lines) +
           (more > 0 ? "and " + formatCount(more) + " more; -o table.csv or --json has all\n" : "");
}

/// Whether the whole table suits a terminal.
bool isSmall(const CompareOutcome& outcome) {
    const CrossTable& cross = outcome.table;
    std::size_t width = 0;
    for (int second = 0; second < std::ssize(cross.secondTotals) && width <= 120; ++second) {
        width += 2 + std::max(clusterName(outcome.second.names, second).size(),
                              formatCount(cross.secondTotals[second]).size());
    }
    return width <= 120 && cross.firstTotals.size() <= 60;
}

} // namespace

std::string textReport(const Catalogue& catalogue) {
    if (catalogue.entries.empty())
        return "The file holds no datasets.\n";
    std::vector<Line> lines{{"PATH", "SHAPE", "TYPE", "NOTE"}};
    for (const CatalogueEntry& entry : catalogue.entries) {
        if (!entry.isPart)
            lines.push_back(describe(entry));
    }
    return table(lines) + '\n' + advice(catalogue) + '\n';
}

std::string textReport(const RunOutcome& outcome) {
    const Run& run = *outcome.run;
    std::string text = dataLines(outcome.dataset->info, outcome.recipeReason);
    const auto add = [&](std::string_view caption, const std::string& value) {
        text += captioned(caption, value);
    };
    add("Engine", run.engine + " (" + run.device + ')');
    if (!run.plan.empty())
        add("Plan", run.plan);
    add("Run", "K = " + formatCount(run.last.k()) + ", " +
                   (outcome.model.empty() ? describeEnd(run)
                                          : "labelled with the centroids of " + outcome.model));
    add("Inertia", formatText("{:.9g}", run.inertia()));
    add("Sizes", clusterSizes(run.last));
    add("Seconds", formatText("read {:.3f}, upload {:.3f}, seeding {:.3f}, iterations {:.3f}, "
                              "write {:.3f}",
                              outcome.readSeconds, run.seconds.upload, run.seconds.seeding,
                              run.seconds.iterations, outcome.writeSeconds));
    add("Output",
        outcome.outputFile.empty()
            ? "none; -o run.h5 or -o labels.csv keeps the result"
            : outcome.outputFile +
                  (outcome.outputRows ? ", " + formatCount(*outcome.outputRows, "row") : ""));
    return text;
}

std::string textReport(const PreviewOutcome& outcome) {
    const Overview& overview = outcome.overview;
    const SourceInfo& source = overview.source;
    std::string text = captioned(
        "Data", source.title() + (source.layout.empty() ? "" : " (" + source.layout + ')'));
    text += captioned("Shape", formatCount(source.rows, "row") + " of " +
                                   formatCount(source.columns, "column"));
    if (!source.axes.empty())
        text += captioned("Axes", axesLine(source));
    std::vector<std::string> annotations;
    annotations.reserve(source.annotations.size());
    for (const AnnotationInfo& annotation : source.annotations)
        annotations.push_back(annotation.name);
    if (!annotations.empty())
        text += captioned("Beside", formatList(annotations, 40));
    text += captioned("Gaps", formatText("in {} of {}{}", formatCount(overview.rowsWithGaps),
                                         formatCount(overview.rowsSeen, "row"),
                                         overview.rowsSeen < source.rows
                                             ? ", the sample that the figures below describe"
                                             : ""));
    text += recipeLines(outcome.suggestion.recipe, outcome.suggestion.reason);
    for (const RecipeOffer& offer : outcome.suggestion.offers) {
        Recipe offered;
        offered.*offer.part = offer.value;
        text += captioned("Or try", flagsOf(offered)) + captioned("", offer.reason);
    }
    text += captioned("Memory", formatBytes(outcome.bytesNeeded) + " needed, " +
                                    formatBytes(outcome.bytesFree) + " free");
    return text + '\n' + headTable(overview) + '\n' + columnTable(overview);
}

std::string textReport(const SweepOutcome& outcome) {
    const Sweep& sweep = outcome.sweep;
    const std::optional<int> suggested = sweep.suggestedK();
    const std::optional<int> fine = sweep.fineK();
    std::vector<Line> lines{
        {"K", "INERTIA", "SILHOUETTE", "CALINSKI-HARABASZ", "STABILITY", "SEPARATION", ""}};
    for (const SweepPoint& point : sweep.points)
        lines.push_back({std::to_string(point.k), figure(point.inertia), figure(point.silhouette),
                         figure(point.calinskiHarabasz), figure(point.stability),
                         figure(point.separation),
                         point.k == suggested ? (fine ? "suggested, coarse" : "suggested")
                         : point.k == fine    ? "suggested, fine"
                                              : ""});
    std::string text = table(lines) + '\n';
    if (!outcome.recipeReason.empty())
        text += recipeLines(outcome.dataset.recipe, outcome.recipeReason);
    if (sweep.silhouetteRows < sweep.rows)
        text += "The silhouettes are those of a sample of " +
                formatCount(sweep.silhouetteRows, "row") + ".\n";
    return text +
           (suggested
                ? formatText(
                      "For the suggested run, use cluster with -k {} and the same other options.\n",
                      *suggested)
                : "None of these K has a silhouette, so there is no suggestion.\n");
}

std::string textReport(const GraphOutcome& outcome) {
    std::string text = dataLines(outcome.dataset, outcome.recipeReason);
    if (const auto& map = outcome.map) {
        text +=
            captioned("Map", formatText("{}-D, neighbourhoods of {}, minimum distance {}, seed {}",
                                        map->options.dimensions, map->options.neighbours,
                                        map->options.minDistance, map->options.seed));
        text += map->note.empty() ? "" : captioned("", map->note);
    } else {
        text += captioned("Found", formatCount(outcome.neighbours, "exact neighbour") +
                                       " for each of " + formatCount(outcome.queries, "row"));
    }
    return text +
           captioned("Seconds",
                     formatText("read {:.3f}, compute {:.3f}, write {:.3f}", outcome.readSeconds,
                                outcome.computeSeconds, outcome.writeSeconds)) +
           captioned("Output", outcome.outputFile);
}

std::string textReport(const CompareOutcome& outcome) {
    const CrossTable& cross = outcome.table;
    const auto side = [](const Compared& compared, const std::vector<std::int64_t>& totals) {
        return compared.title + ", " + formatCount(std::ssize(totals), "group");
    };
    std::string text = captioned("First", side(outcome.first, cross.firstTotals)) +
                       captioned("Second", side(outcome.second, cross.secondTotals)) +
                       captioned("Rows", describeRows(cross, "the first", "the second"));
    if (!outcome.outputFile.empty())
        text += captioned("Output", outcome.outputFile);
    if (cross.rows == 0)
        return text;
    return text +
           captioned("ARI", formatText("{:.6f} (adjusted Rand index)", cross.adjustedRandIndex)) +
           captioned("NMI", formatText("{:.6f} (normalised mutual information)",
                                       cross.normalisedMutualInformation)) +
           '\n' + (isSmall(outcome) ? wholeCrossTable(outcome) : fullestCells(outcome));
}

std::string textReport(const ExportOutcome& outcome) {
    return captioned("Output", outcome.file + " (" + outcome.format +
                                   (outcome.rows ? ", " + formatCount(*outcome.rows, "row") : "") +
                                   ')');
}

} // namespace lloydscope::cli
