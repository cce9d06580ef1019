#include "app/command/Command.h"

#include "core/base/Error.h"

#include <algorithm>
#include <cctype>

namespace lloydscope {
namespace {

std::string shellWord(const std::string& text) {
    std::string word = "'";
    for (const char letter : text)
        word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + '\'';
}

/// A value that begins with a dash could pass for the next flag.
std::string flag(const std::string& name, const std::string& value, const std::string& spelled) {
    return (name.size() == 1 ? " -" : " --") + name + (value.starts_with('-') ? '=' : ' ') +
           spelled;
}

std::string textFlag(const std::string& name, const std::string& value) {
    return flag(name, value, shellWord(value));
}

std::string sourceWords(const SourceAddress& source) {
    std::string words = ' ' + shellWord(source.file);
    for (const std::string& file : source.moreFiles)
        words += ' ' + shellWord(file);
    if (source.members.empty())
        words += textFlag("dataset", source.dataset);
    for (const std::string& path : source.memberPaths())
        words += textFlag("dataset", path);
    for (const ReadOption& option : readOptionTable()) {
        if (const std::string& value = source.reading.*option.member; !value.empty())
            words += textFlag(option.name, value);
    }
    return words;
}

std::string recipeWords(const Recipe& recipe) {
    std::string words;
    for (const RecipePart& part : recipeTable()) {
        if (recipe.*part.member != Recipe().*part.member)
            words += textFlag(part.name, recipe.*part.member);
    }
    return words;
}

std::string withinWords(const RowChoice& within, const CommandFiles& files) {
    if (!within)
        return {};
    if (!files.parent.empty())
        return textFlag("within", files.parent + ':' + std::to_string(within.cluster));
    if (!files.rows.empty())
        return textFlag("rows", files.rows);
    throw Error("A command cannot list the rows of " + within.title +
                ". Export the run file first and copy again: the command then reads them there.");
}

std::string optionWords(const Options& options) {
    std::string words;
    for (const OptionSpec& spec : optionTable()) {
        std::string value = spec.get(options);
        if (value == spec.get({}) && spec.name != "k")
            continue;
        if (spec.type == OptionSpec::Type::Flag)
            words += (value == "true" ? " --" : " --no-") + spec.name;
        else
            words += flag(spec.name, value, value);
    }
    return words;
}

} // namespace

std::string withFlags(std::string_view message) {
    return spellHints(message, [](const OptionHint& hint) -> std::string {
        if (hint.option == "list")
            return "lloydscope-cli list";
        const auto isPlain = [](unsigned char letter) {
            return std::isalnum(letter) != 0 ||
                   std::string_view("-_.,:/").find(char(letter)) != std::string_view::npos;
        };
        std::string value =
            std::ranges::all_of(hint.value, isPlain) ? hint.value : shellWord(hint.value);
        if (hint.option.empty())
            return value;
        const std::string words = flag(hint.option, hint.value, value).substr(1);
        return value.empty() ? words.substr(0, words.size() - 1) : words;
    });
}

std::string flagsOf(const Recipe& recipe) {
    return recipeWords(recipe).erase(0, 1);
}

std::string commandFor(const DatasetInfo& dataset, const Run& run, const CommandFiles& files) {
    if (dataset.source.file.empty())
        throw Error("An example is not a file, so lloydscope-cli cannot read it.");
    Options options = run.options;
    if (options.init == Init::Given) {
        throw Error("This run began from given centroids, which a command cannot hold. Export the "
                    "run file to keep it.");
    }
    if (run.stopReason == StopReason::Cancelled) {
        // For these, the limit does more than end the run.
        if (options.init == Init::Auto || options.refine || options.restarts > 1 ||
            options.balanced)
            throw Error(
                "No command stops where this run was cancelled. Export the run file to keep it.");
        options.maxIterations = run.iterations();
    }
    // These do not change the result, and the line may be meant for another machine.
    options.takeMachineFrom({});
    return "lloydscope-cli cluster" + sourceWords(dataset.source) +
           withinWords(dataset.recipe.within, files) + recipeWords(dataset.recipe) +
           optionWords(options) + " -o " + files.output;
}

} // namespace lloydscope
