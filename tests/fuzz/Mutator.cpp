#include "tests/fuzz/Mutator.h"

#include <array>
#include <cctype>
#include <random>
#include <ranges>

namespace lloydscope::fuzz {
namespace {

// clang-format off
constexpr std::array edgeNumbers{
    "0", "1", "2", "3", "-1", "7", "64", "65536", "1000000", "100000000", "2147483647",
    "2147483648", "4294967296", "1000000000000000", "4611686018427387904", "9223372036854775807",
    "-9223372036854775808", "18446744073709551615", "0.5", "1e308", "nan", "inf"};
// clang-format on

struct Range {
    std::size_t start;
    std::size_t size;
};

/// The runs of neighbouring letters that are of one kind. Kind 0 is skipped.
template <typename KindOf>
std::vector<Range> runsIn(const std::string& text, const KindOf& kindOf) {
    std::vector<Range> runs;
    int previous = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const int kind = kindOf(static_cast<unsigned char>(text[at]));
        if (kind != 0 && kind != previous)
            runs.push_back({at, 0});
        if (kind != 0)
            ++runs.back().size;
        previous = kind;
    }
    return runs;
}

std::vector<Range> numbersIn(const std::string& text) {
    return runsIn(text, [](int letter) { return int(std::isdigit(letter) != 0); });
}

std::vector<Range> wordsIn(const std::string& text) {
    return runsIn(text, [](int letter) {
        return int(std::string_view(" \t\n,;/@'").find(char(letter)) == std::string_view::npos);
    });
}

std::vector<Range> linesIn(const std::string& text) {
    return runsIn(text, [](int letter) { return int(letter != '\n'); });
}

} // namespace

Mutator::Mutator(const std::vector<std::string>& seeds) {
    for (const std::string& seed : seeds) {
        for (const Range& word : wordsIn(seed))
            m_words.push_back(seed.substr(word.start, word.size));
        for (const Range& line : linesIn(seed))
            m_lines.push_back(seed.substr(line.start, line.size));
    }
}

std::string Mutator::mutated(std::string input, std::uint32_t choice) const {
    std::mt19937 random(choice);
    const auto anyOf = [&](const auto& items) { return items[random() % items.size()]; };
    const auto replace = [&](const std::vector<Range>& ranges, const std::string& text) {
        if (!ranges.empty()) {
            const Range range = anyOf(ranges);
            input.replace(range.start, range.size, text);
        }
    };
    switch (random() % 8) {
    case 0:
        replace(linesIn(input), "");
        break;
    case 1:
        input += '\n' + anyOf(m_lines);
        break;
    case 2:
        replace(wordsIn(input), "");
        break;
    case 3:
    case 4:
        replace(wordsIn(input), anyOf(m_words));
        break;
    case 5: // Shapes that must agree change together.
        if (const std::vector<Range> numbers = numbersIn(input); !numbers.empty()) {
            const Range chosen = anyOf(numbers);
            const std::string old = input.substr(chosen.start, chosen.size);
            const std::string edge = anyOf(edgeNumbers);
            for (const Range& each : std::views::reverse(numbers)) {
                if (input.compare(each.start, each.size, old) == 0)
                    input.replace(each.start, each.size, edge);
            }
        }
        break;
    default:
        replace(numbersIn(input), anyOf(edgeNumbers));
    }
    return input;
}

std::string withChangedBytes(std::string input, std::uint32_t choice) {
    std::mt19937 random(choice);
    for (auto changes = 1 + random() % 3; changes > 0 && !input.empty(); --changes) {
        char& byte = input[random() % input.size()];
        const std::array values{0, 0x7f, 0xff, byte + 1, byte - 1, int(random() % 256)};
        byte = char(values[random() % values.size()]);
    }
    if (random() % 8 == 0)
        input.resize(random() % (input.size() + 1));
    return input;
}

} // namespace lloydscope::fuzz
