#include "core/kmeans/ShardedEngine.h"

#include <algorithm>
#include <cstring>
#include <future>

namespace lloydscope {
namespace {

template <typename Vector>
void append(Vector& all, const Vector& more) {
    all.insert(all.end(), more.begin(), more.end());
}

/// Each value is set by one member, and left zero by the others. Gives all of them to everyone.
template <typename T>
void overlay(Team& team, std::vector<T>& values) {
    if (team.size() == 1 || values.empty())
        return;
    const std::size_t bytes = values.size() * sizeof(T);
    std::vector<std::int64_t> words((bytes + 7) / 8);
    std::memcpy(words.data(), values.data(), bytes);
    team.addUp(words);
    std::memcpy(values.data(), words.data(), bytes);
}

Survey mergeAcross(Team& team, const Survey& own) {
    const auto largest = team.join(own.largest);
    const auto smallest = team.join(own.smallest);
    const auto squares = team.join(std::vector{own.squares});
    const auto weights = team.join(std::vector{std::array{own.largestWeight, own.smallestWeight}});
    const int columns = int(own.largest.size());
    Survey all(columns);
    Survey other(columns);
    for (std::size_t member = 0; member < squares.size(); ++member) {
        std::copy_n(&largest[member * columns], columns, other.largest.begin());
        std::copy_n(&smallest[member * columns], columns, other.smallest.begin());
        other.squares = squares[member];
        other.largestWeight = weights[member][0];
        other.smallestWeight = weights[member][1];
        all.merge(other);
    }
    all.rows = team.sumOf(own.rows);
    return all;
}

class ShardedEngine : public Engine {
public:
    ShardedEngine(std::vector<std::unique_ptr<Engine>> engines, Team* team)
        : m_team(team != nullptr ? *team : m_alone) {
        std::vector<std::array<std::int64_t, 2>> owned;
        for (const auto& engine : engines) {
            owned.push_back({m_team.member(), engine->rows()});
            m_weights.insert(m_weights.end(), engine->weights().begin(), engine->weights().end());
        }
        m_weights = m_team.join(std::move(m_weights));
        for (const auto [member, rows] : m_team.join(owned)) {
            if (member == m_team.member())
                m_own.push_back({std::move(engines[m_own.size()]), m_rowCounts.size(), m_rows});
            m_rowCounts.push_back(rows);
            m_rows += rows;
        }
    }

    std::string name() const override { return front().name(); }
    std::string device() const override { return front().device(); }
    std::int64_t rows() const override { return m_rows; }
    int columns() const override { return front().columns(); }
    std::span<const float> weights() const override { return m_weights; }

    Footprint footprint() const override {
        Footprint all;
        for (const Shard& shard : m_own) {
            const Footprint own = shard.engine->footprint();
            all = {all.peakGpuBytes + own.peakGpuBytes, all.totalGpuBytes + own.totalGpuBytes,
                   all.streamedBytes + own.streamedBytes};
        }
        return all;
    }

    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return front().makeSibling(rows);
    }
    void forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work) override {
        front().forEachRange(count, grain, work);
    }

    Survey survey(Monitor& monitor) override {
        Survey own(columns());
        for (const Survey& part : ask([&](Shard& shard) { return shard.engine->survey(monitor); }))
            own.merge(part);
        return mergeAcross(m_team, own);
    }

    std::vector<float> copyRows(std::span<const std::int64_t> rows) override {
        return fetch(rows, m_rowCounts, columns(),
                     [](Shard& shard, const auto& local) { return shard.engine->copyRows(local); });
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        tell([&](Shard& shard) { shard.engine->beginSeeding(firstSeed, monitor); });
    }

    double largestSeedDistance() override {
        return std::ranges::max(
            askAll(1, [](Engine& engine) { return std::vector{engine.largestSeedDistance()}; }));
    }

    std::uint64_t weighRows(double scale) override {
        m_totals = askAll(1, [&](Engine& engine) { return std::vector{engine.weighRows(scale)}; });
        return std::reduce(m_totals.begin(), m_totals.end());
    }

    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        return fetch(offsets, m_totals, columns(),
                     [](Shard& shard, const auto& local) { return shard.engine->drawRows(local); });
    }

    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        std::vector<std::uint64_t> gains(candidates.size() / columns());
        m_gains = askAll(gains.size(),
                         [&](Engine& engine) { return engine.tryCandidates(candidates, monitor); });
        for (std::size_t place = 0; place < m_gains.size(); ++place)
            gains[place % gains.size()] += m_gains[place];
        return gains;
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        tell([&](Shard& shard) { shard.engine->acceptCandidate(index, monitor); });
        for (std::size_t shard = 0; shard < m_totals.size(); ++shard)
            m_totals[shard] -= m_gains[shard * (m_gains.size() / m_totals.size()) + index];
    }

    void beginProposals(const ProposalPlan& plan, Monitor& monitor) override {
        tell([&](Shard& shard) { shard.engine->beginProposals(plan, monitor); });
        for (std::size_t shard = 0; shard < m_totals.size(); ++shard)
            m_totals[shard] += plan.evenWeight * m_rowCounts[shard];
    }

    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor) override {
        return fetch(offsets, m_totals, 1, [&](Shard& shard, const auto& local) {
            std::vector<Proposal> proposals = shard.engine->propose(local, seeds, monitor);
            for (Proposal& proposal : proposals)
                proposal.row += shard.firstRow;
            return proposals;
        });
    }

    void beginRun(const RunPlan& plan, Monitor& monitor) override {
        RunPlan agreed = plan;
        agreed.recordMoves = m_recordMoves = m_team.firstOf(int(plan.recordMoves)) != 0;
        m_sums = {};
        m_sums = ClusterSums(plan.layout, plan.k);
        tell([&](Shard& shard) { shard.engine->beginRun(agreed, monitor); });
    }

    void assign(std::span<const float> centroids, Monitor& monitor) override {
        // The shards are of like size, so the progress of one stands for all.
        Monitor quiet(&monitor);
        tell([&](Shard& shard) {
            shard.engine->assign(centroids, &shard == &m_own.front() ? monitor : quiet);
        });
    }

    Step commit() override {
        auto parts = ask([](Shard& shard) {
            Step step = shard.engine->commit();
            for (Move& move : step.moves)
                move.row += shard.firstRow;
            return std::pair(std::move(step), &shard.engine->sums());
        });
        Step all = std::move(parts.front().first);
        for (const auto& [step, sums] : std::span(parts).subspan(1)) {
            all.reassignments += step.reassignments;
            append(all.moves, step.moves);
            append(all.labels, step.labels);
        }
        const std::int64_t slots = m_sums.layout().slotCount;
        forEachRange(m_sums.k(), clusterGrain(columns()),
                     [&](std::int64_t first, std::int64_t end) {
                         const std::span total(m_sums.limbs(int(first)), (end - first) * slots);
                         std::ranges::fill(total, 0);
                         for (const auto& [step, sums] : parts)
                             std::transform(total.begin(), total.end(), sums->limbs(int(first)),
                                            total.begin(), std::plus());
                     });

        const std::span message = m_sums.limbsAndSpare();
        message.back() = all.reassignments;
        m_team.addUp(message);
        all.reassignments = message.back();
        if (m_recordMoves && all.labels.empty())
            all.moves = m_team.join(std::move(all.moves), Team::To::First);
        else if (m_recordMoves)
            all.labels = m_team.join(std::move(all.labels), Team::To::First);
        return all;
    }

    const ClusterSums& sums() override { return m_sums; }

    std::vector<std::int32_t> labels() override {
        std::vector<std::int32_t> own = front().labels();
        for (const Shard& shard : std::span(m_own).subspan(1))
            append(own, shard.engine->labels());
        return m_team.join(std::move(own));
    }

    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        std::vector<FarRow> all = askAll(
            count, [&](Engine& engine) { return engine.farthestRows(centroids, count, monitor); });
        for (std::int64_t first = 0, shard = 0; shard < std::ssize(m_rowCounts); ++shard) {
            for (FarRow& far : std::span(all).subspan(shard * count, count))
                far.row += first;
            first += m_rowCounts[shard];
        }
        std::erase_if(all, [](const FarRow& far) { return far.distance == 0; });
        keepFarthest(all, count);
        return all;
    }

private:
    struct Shard {
        std::unique_ptr<Engine> engine;
        std::size_t number; ///< Among those of the whole team.
        std::int64_t firstRow;
    };

    Engine& front() const { return *m_own.front().engine; }

    /// Calls `work` for this member's shards, each on a thread of its own.
    void tell(const std::function<void(Shard&)>& work) {
        std::vector<std::future<void>> others;
        for (Shard& shard : std::span(m_own).subspan(1))
            others.push_back(std::async(std::launch::async, work, std::ref(shard)));
        work(m_own.front());
        for (std::future<void>& other : others)
            other.get();
    }

    template <typename Question, typename Answer = std::invoke_result_t<Question, Shard&>>
    std::vector<Answer> ask(const Question& question) {
        std::vector<Answer> answers(m_own.size());
        tell([&](Shard& shard) { answers[&shard - m_own.data()] = question(shard); });
        return answers;
    }

    /// `width` values from each shard of the team, padded with zeros.
    template <typename Question, typename Values = std::invoke_result_t<Question, Engine&>>
    Values askAll(std::size_t width, const Question& question) {
        Values values(m_rowCounts.size() * width);
        tell([&](Shard& shard) {
            std::ranges::copy(question(*shard.engine), values.data() + shard.number * width);
        });
        overlay(m_team, values);
        return values;
    }

    /// `width` values for each position, from the shard in whose extent it lies.
    template <typename Position, typename Question,
              typename Values = std::invoke_result_t<Question, Shard&, std::vector<Position>>>
    Values fetch(std::span<const Position> positions, const std::vector<Position>& extents,
                 std::size_t width, const Question& question) {
        Values values(positions.size() * width);
        tell([&](Shard& shard) {
            const Position first = std::reduce(extents.data(), &extents[shard.number]);
            std::vector<Position> local;
            std::vector<std::size_t> places;
            for (std::size_t place = 0; place < positions.size(); ++place) {
                if (positions[place] >= first && positions[place] - first < extents[shard.number]) {
                    local.push_back(positions[place] - first);
                    places.push_back(place);
                }
            }
            if (local.empty())
                return;
            const Values found = question(shard, local);
            for (std::size_t index = 0; index < places.size(); ++index)
                std::copy_n(&found[index * width], width, &values[places[index] * width]);
        });
        overlay(m_team, values);
        return values;
    }

    Team m_alone;
    Team& m_team;
    std::vector<Shard> m_own;
    std::int64_t m_rows = 0;
    std::vector<float> m_weights;
    // For each shard of the team: its rows, its total in seeding, and the candidates' gains.
    std::vector<std::int64_t> m_rowCounts;
    std::vector<std::uint64_t> m_totals;
    std::vector<std::uint64_t> m_gains;
    bool m_recordMoves = false;
    ClusterSums m_sums;
};

} // namespace

std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards, Team* team) {
    return std::make_unique<ShardedEngine>(std::move(shards), team);
}

} // namespace lloydscope
