#include "app/gui/RunEntries.h"

#include "app/gui/SourceNames.h"
#include "core/data/Format.h"
#include "core/data/Text.h"

#include <algorithm>

namespace lloydscope {
namespace {

struct Trait {
    QString brief;
    QString whole;
    bool isDefault = false;
};

/// As many for every run, and in the same order.
QList<Trait> traitsOf(const KeptRun& run) {
    const DatasetInfo& info = run.data->info;
    const QString dataset = datasetName(info.source);
    QList<Trait> traits{{dataset.section('/', -1), "Data: " + dataset}};
    const auto add = [&](const std::string& label, const std::string& value, bool isDefault,
                         const std::string& brief) {
        traits.push_back({QString::fromStdString(brief),
                          QString::fromStdString(label + ": " + value), isDefault});
    };
    for (const ReadOption& option : readOptionTable()) {
        const std::string& value = info.source.reading.*option.member;
        add("--" + option.name, value, value.empty(), option.name + ' ' + value);
    }
    for (const RecipePart& part : recipeTable()) {
        const std::string& value = info.recipe.*part.member;
        const bool isNameEnough = part.name != "weights" && part.name != "range";
        add(part.label, value, value == Recipe().*part.member,
            isNameEnough ? value : part.name + ' ' + value);
    }
    for (const OptionSpec& spec : optionTable()) {
        const std::string value = spec.get(run.finished.run->options);
        const bool isFlag = spec.type == OptionSpec::Type::Flag;
        const std::string label = QString::fromStdString(spec.label).toLower().toStdString();
        if (spec.name != "k") {
            add(spec.label, isFlag ? (value == "true" ? "on" : "off") : value,
                value == spec.get({}),
                isFlag ? (value == "true" ? label : "no " + spec.name)
                       : formatText("{} {}", label, value));
        }
    }
    return traits;
}

RunEntry entryOf(const KeptRun& kept, const QList<bool>& differs, int depth) {
    const Run& run = *kept.finished.run;
    const QString name = QString::fromStdString(kept.name);
    const QString within = QString::fromStdString(kept.within().title);
    QStringList brief;
    QStringList lines{name, QString::fromStdString("K = " + formatCount(run.last.k()) + " on " +
                                                   formatCount(kept.data->info.rows(), "row") +
                                                   ", " + describeEnd(run))};
    if (kept.within()) {
        const qsizetype end = depth > 0 ? within.lastIndexOf(" of ") : -1;
        brief << within.left(end < 0 ? within.size() : end);
        lines << "Within " + within;
    }
    const QList<Trait> traits = traitsOf(kept);
    for (qsizetype index = 0; index < traits.size(); ++index) {
        if (traits[index].isDefault)
            continue;
        lines << traits[index].whole;
        if (differs[index])
            brief << traits[index].brief;
    }
    lines << (kept.savedIn.empty() ? QString("Not saved")
                                   : "Saved in " + QString::fromStdString(kept.savedIn));
    return {kept.number,     name, depth, run.last.k(), run.inertia(), brief.join(", "),
            lines.join('\n')};
}

void addWithin(QList<RunEntry>& entries, const RunList& list, const QList<bool>& differs,
               int parent, int depth) {
    for (const KeptRun& run : list.all()) {
        if ((list.find(run.within().parent) ? run.within().parent : 0) == parent) {
            entries << entryOf(run, differs, depth);
            addWithin(entries, list, differs, run.number, depth + 1);
        }
    }
}

} // namespace

QList<RunEntry> entriesOf(const RunList& list) {
    QList<RunEntry> entries;
    if (list.empty())
        return entries;
    // What all runs share sets none apart.
    const QList<Trait> first = traitsOf(list.all().front());
    QList<bool> differs(first.size());
    for (const KeptRun& run : list.all()) {
        const QList<Trait> traits = traitsOf(run);
        for (qsizetype index = 0; index < first.size(); ++index)
            differs[index] = differs[index] || traits[index].whole != first[index].whole;
    }
    addWithin(entries, list, differs, 0, 0);
    return entries;
}

} // namespace lloydscope
