#include "core/texts/Keywords.h"

#include "core/base/Parallel.h"
#include "core/sources/WholeAnnotation.h"
#include "core/texts/Words.h"

#include <cmath>
#include <unordered_map>

namespace lloydscope {
namespace {

constexpr std::int64_t textsForKeywords = 200'000;
constexpr std::int64_t leastTextsPerCluster = 50;
constexpr std::size_t bytesPerText = 4000;
constexpr std::size_t keywordsPerCluster = 10;

/// The matrix rows whose texts count, ascending: all of a small cluster, and a sample of a large
/// one.
std::vector<std::int64_t> rowsForKeywords(const Snapshot& shown) {
    const std::int64_t each = std::ssize(shown.labels) <= textsForKeywords
                                  ? textsForKeywords
                                  : std::max(leastTextsPerCluster, textsForKeywords / shown.k());
    std::vector<std::vector<std::int64_t>> wanted;
    wanted.reserve(shown.counts.size());
    for (const std::int64_t count : shown.counts)
        wanted.push_back(count > 0 ? sampleRows(count, each) : std::vector<std::int64_t>());
    std::vector<std::int64_t> passed(shown.k());
    std::vector<std::size_t> taken(shown.k());
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; row < std::ssize(shown.labels); ++row) {
        const int cluster = shown.labels[row];
        if (taken[cluster] < wanted[cluster].size() &&
            wanted[cluster][taken[cluster]] == passed[cluster]++) {
            ++taken[cluster];
            rows.push_back(row);
        }
    }
    return rows;
}

/// The distinct words of each text.
std::vector<std::vector<std::string>> distinctWords(const std::vector<std::string>& texts,
                                                    const Monitor& monitor) {
    constexpr std::int64_t piece = 128;
    std::vector<std::vector<std::string>> all(texts.size());
    parallelFor((std::ssize(texts) + piece - 1) / piece, [&](std::int64_t item) {
        monitor.throwIfCancelled();
        WordSplitter splitter;
        for (std::int64_t index = item * piece;
             index < std::min(std::ssize(texts), (item + 1) * piece); ++index) {
            std::string_view text = texts[index];
            if (text.size() > bytesPerText) {
                const std::size_t blank = text.rfind(' ', bytesPerText);
                text = text.substr(
                    0, blank != text.npos && blank > bytesPerText / 2 ? blank : bytesPerText);
            }
            std::vector<std::string>& words = all[index];
            splitter.forEachWord(folded(text),
                                 [&](std::string_view word) { words.emplace_back(word); });
            std::ranges::sort(words);
            words.erase(std::unique(words.begin(), words.end()), words.end());
        }
    });
    return all;
}

/// How many texts have each word, in each cluster and in all.
class WordCounts {
public:
    explicit WordCounts(int k) : m_clusters(k) {}

    void add(int cluster, const std::vector<std::string>& words) {
        Cluster& own = m_clusters[cluster];
        for (const std::string& word : words) {
            auto& entry = *m_all.try_emplace(word).first;
            ++entry.second;
            ++own.texts[&entry];
        }
        own.words += double(words.size());
        m_words += double(words.size());
        ++own.size;
        ++m_size;
    }

    std::vector<Keyword> best(int cluster) const {
        const Cluster& own = m_clusters[cluster];
        const double wordsPerCluster = m_words / double(m_clusters.size());
        std::vector<Keyword> found;
        for (const auto& [entry, count] : own.texts) {
            // This takes the place of a list of stop words, which would serve only one language.
            const double elsewhere =
                m_size > own.size ? (entry->second - count) / (m_size - own.size) : 0;
            if (count / own.size < 3 * elsewhere)
                continue;
            const double tfIdf = count / own.words * std::log1p(wordsPerCluster / entry->second);
            found.push_back({entry->first, tfIdf * count / entry->second});
        }
        const auto last =
            found.begin() + std::ptrdiff_t(std::min(found.size(), keywordsPerCluster));
        std::partial_sort(
            found.begin(), last, found.end(), [](const Keyword& one, const Keyword& other) {
                return one.score != other.score ? one.score > other.score : one.word < other.word;
            });
        return {found.begin(), last};
    }

private:
    using Totals = std::unordered_map<std::string, double>;
    struct Cluster {
        std::unordered_map<const Totals::value_type*, double> texts;
        double words = 0;
        double size = 0;
    };

    Totals m_all;
    std::vector<Cluster> m_clusters;
    double m_words = 0;
    double m_size = 0;
};

} // namespace

Keywords findKeywords(RowSource& source, int annotation, const DatasetInfo& dataset,
                      const Snapshot& shown, Monitor& monitor) {
    constexpr std::size_t block = 4096;
    const std::vector<std::int64_t> rows = rowsForKeywords(shown);
    WordCounts counts(shown.k());
    std::vector<std::int64_t> sourceRows;
    for (std::size_t first = 0; first < rows.size(); first += block) {
        monitor.report(Phase::Reading, double(first) / double(rows.size()));
        const std::span some = std::span(rows).subspan(first, std::min(block, rows.size() - first));
        sourceRows.clear();
        for (const std::int64_t row : some)
            sourceRows.push_back(dataset.sourceRow(row));
        const Annotation texts =
            readAnnotationAt(std::bind_front(&RowSource::readAnnotation, &source, annotation),
                             sourceRows, monitor, 16);
        const auto words = distinctWords(texts.categories, monitor);
        for (std::int64_t place = 0; place < texts.size() && !words.empty(); ++place) {
            if (!texts.isMissing(place))
                counts.add(shown.labels[some[place]], words[texts.codes[place]]);
        }
    }
    Keywords keywords(shown.k());
    parallelFor(shown.k(), [&](std::int64_t cluster) {
        monitor.throwIfCancelled();
        keywords[cluster] = counts.best(int(cluster));
    });
    return keywords;
}

ClusterNames namesOf(const Keywords& keywords, std::size_t words) {
    ClusterNames names;
    for (int cluster = 0; cluster < std::ssize(keywords); ++cluster) {
        for (std::size_t rank = 0; rank < std::min(words, keywords[cluster].size()); ++rank)
            names[cluster] += (rank > 0 ? ", " : "") + keywords[cluster][rank].word;
    }
    return names;
}

} // namespace lloydscope
