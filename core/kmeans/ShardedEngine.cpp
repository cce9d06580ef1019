#include "core/kmeans/Engines.h"
#include "core/kmeans/MiniBatches.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <numeric>

namespace lloydscope {
namespace {

template <typename Vector>
void append(Vector& all, const Vector& more) {
    all.insert(all.end(), more.begin(), more.end());
}

std::span<std::byte> bytesOf(HostMatrix& matrix) {
    return matrix.bytes();
}

template <typename T>
std::span<std::byte> bytesOf(std::vector<T>& values) {
    return std::as_writable_bytes(std::span(values));
}

Survey mergeAcross(Communicator& ranks, const Survey& own) {
    const auto largest = ranks.join(own.largest);
    const auto smallest = ranks.join(own.smallest);
    const auto squares = ranks.join(std::vector{own.squares});
    const auto weights = ranks.join(std::vector{std::array{own.largestWeight, own.smallestWeight}});
    const int columns = int(own.largest.size());
    Survey all(columns);
    Survey other = own;
    for (std::size_t rank = 0; rank < squares.size(); ++rank) {
        std::copy_n(&largest[rank * columns], columns, other.largest.begin());
        std::copy_n(&smallest[rank * columns], columns, other.smallest.begin());
        other.squares = squares[rank];
        other.largestWeight = weights[rank][0];
        other.smallestWeight = weights[rank][1];
        all.merge(other);
    }
    all.rows = ranks.sumOf(own.rows);
    return all;
}

struct Shard {
    std::unique_ptr<Engine> engine;
    std::size_t number; ///< Among those of all ranks.
    std::int64_t firstRow;
    SeedDistances* seeding = nullptr;
    Proposer proposer = {};
    Partition* partition = nullptr;
};

/// The shards of this rank, and the ways to put a question to those of all ranks.
struct Shards {
    Communicator& ranks;
    std::vector<Shard> own = {};
    std::vector<std::int64_t> rowCounts = {}; ///< Of the shards of all ranks.

    Engine& front() const { return *own.front().engine; }

    /// Calls `work` for this rank's shards. Each waits for its GPU on a thread of its own.
    void tell(const std::function<void(Shard&)>& work) {
        std::vector<std::future<void>> others;
        for (Shard& shard : std::span(own).subspan(1))
            others.push_back(std::async(std::launch::async, work, std::ref(shard)));
        work(own.front());
        for (std::future<void>& other : others)
            other.get();
    }

    template <typename Question, typename Answer = std::invoke_result_t<Question, Shard&>>
    std::vector<Answer> ask(const Question& question) {
        std::vector<Answer> answers(own.size());
        tell([&](Shard& shard) { answers[&shard - own.data()] = question(shard); });
        return answers;
    }

    /// One value for each row of all ranks.
    template <typename Question>
    std::vector<std::int32_t> askRows(const Question& question) {
        auto parts = ask(question);
        for (const auto& part : std::span(parts).subspan(1))
            append(parts.front(), part);
        return ranks.join(std::move(parts.front()));
    }

    /// `width` values from each shard of all ranks, padded with zeros.
    template <typename Question, typename Values = std::invoke_result_t<Question, Shard&>>
    Values askAll(std::size_t width, const Question& question) {
        Values values(rowCounts.size() * width);
        tell([&](Shard& shard) {
            std::ranges::copy(question(shard), values.data() + shard.number * width);
        });
        overlay(bytesOf(values));
        return values;
    }

    /// Fills `values` with an answer for each position, from the shard in whose extent it lies.
    template <typename Values, typename Position, typename Question>
    Values fetch(Values values, std::span<const Position> positions,
                 const std::vector<Position>& extents, const Question& question) {
        const std::span target = bytesOf(values);
        std::ranges::fill(target, std::byte());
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
            Values found = question(shard, local);
            const std::size_t width = target.size() / positions.size();
            for (std::size_t index = 0; index < places.size(); ++index)
                std::memcpy(&target[places[index] * width], &bytesOf(found)[index * width], width);
        });
        overlay(target);
        return values;
    }

    /// Room for so many rows.
    HostMatrix points(std::size_t count) const {
        return {std::int64_t(count), front().columns(), pointType(front().facts().matrix.type)};
    }

    /// Each byte is set by one rank, and left zero by the others. Gives all of them to everyone.
    void overlay(std::span<std::byte> bytes) const {
        if (ranks.size() == 1 || bytes.empty())
            return;
        std::vector<std::int64_t> words(bytes.size() / 8 + 1);
        std::memcpy(words.data(), bytes.data(), bytes.size());
        ranks.addUp(words);
        std::memcpy(bytes.data(), words.data(), bytes.size());
    }
};

class ShardedSeeding : public SeedDistances {
public:
    explicit ShardedSeeding(Shards& shards) : m_shards(shards) {}

    double largest(Weights weights) override {
        return std::ranges::max(m_shards.askAll(
            1, [&](Shard& shard) { return std::vector{shard.seeding->largest(weights)}; }));
    }

    std::uint64_t weighRows(double scale) override {
        m_totals = m_shards.askAll(
            1, [&](Shard& shard) { return std::vector{shard.seeding->weighRows(scale)}; });
        return std::reduce(m_totals.begin(), m_totals.end());
    }

    HostMatrix drawRows(std::span<const std::uint64_t> offsets) override {
        return m_shards.fetch(
            m_shards.points(offsets.size()), offsets, m_totals,
            [](Shard& shard, const auto& local) { return shard.seeding->drawRows(local); });
    }

    std::vector<std::uint64_t> tryCandidates(const Matrix& candidates, Monitor& monitor) override {
        std::vector<std::uint64_t> gains(candidates.rows);
        m_gains = m_shards.askAll(gains.size(), [&](Shard& shard) {
            return shard.seeding->tryCandidates(candidates, monitor);
        });
        for (std::size_t place = 0; place < m_gains.size(); ++place)
            gains[place % gains.size()] += m_gains[place];
        return gains;
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        m_shards.tell([&](Shard& shard) { shard.seeding->acceptCandidate(index, monitor); });
        for (std::size_t shard = 0; shard < m_totals.size(); ++shard)
            m_totals[shard] -= m_gains[shard * (m_gains.size() / m_totals.size()) + index];
    }

    Proposer beginProposals(const ProposalPlan& plan, Monitor& monitor) override {
        m_shards.tell(
            [&](Shard& shard) { shard.proposer = shard.seeding->beginProposals(plan, monitor); });
        for (std::size_t shard = 0; shard < m_totals.size(); ++shard)
            m_totals[shard] += plan.evenWeight * m_shards.rowCounts[shard];
        return std::bind_front(&ShardedSeeding::propose, this);
    }

private:
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets, const Matrix& seeds,
                                  Monitor& monitor) {
        return m_shards.fetch(std::vector<Proposal>(offsets.size()), offsets, m_totals,
                              [&](Shard& shard, const auto& local) {
                                  std::vector proposals = shard.proposer(local, seeds, monitor);
                                  for (Proposal& proposal : proposals)
                                      proposal.row += shard.firstRow;
                                  return proposals;
                              });
    }

    Shards& m_shards;
    // For each shard of all ranks: its total weight, and the candidates' gains.
    std::vector<std::uint64_t> m_totals;
    std::vector<std::uint64_t> m_gains;
};

class ShardedPartition : public Partition {
public:
    ShardedPartition(Shards& shards, RunPlan plan, Monitor& monitor)
        : Partition(shards.front().workers()),
          m_shards(shards),
          m_recordMoves(shards.ranks.firstOf(int(plan.recordMoves)) != 0),
          m_sums(plan.layout, plan.k) {
        plan.recordMoves = m_recordMoves;
        shards.tell(
            [&](Shard& shard) { shard.partition = &shard.engine->beginRun(plan, monitor); });
    }

    void assign(const Matrix& centroids, Monitor& monitor) override {
        // The shards are of like size, so the progress of one stands for all.
        Monitor quiet(&monitor);
        m_shards.tell([&](Shard& shard) {
            shard.partition->assign(centroids, &shard == m_shards.own.data() ? monitor : quiet);
        });
    }

    Iteration commit() override {
        auto parts = m_shards.ask([](Shard& shard) {
            Iteration step = shard.partition->commit();
            for (Move& move : step.moves)
                move.row += shard.firstRow;
            return std::pair(std::move(step), &shard.partition->sums());
        });
        Iteration all = std::move(parts.front().first);
        for (const auto& [step, sums] : std::span(parts).subspan(1)) {
            all.reassignments += step.reassignments;
            append(all.moves, step.moves);
            append(all.labels, step.labels);
        }
        const std::int64_t slots = m_sums.layout().slotCount;
        workers().forEachRange(
            m_sums.k(), clusterGrain(m_sums.layout().columns()),
            [&](std::int64_t first, std::int64_t end) {
                const std::span total(m_sums.limbs(int(first)), (end - first) * slots);
                std::ranges::fill(total, 0);
                for (const auto& [step, sums] : parts)
                    std::transform(total.begin(), total.end(), sums->limbs(int(first)),
                                   total.begin(), std::plus());
            });

        const std::span message = m_sums.limbsAndSpare();
        message.back() = all.reassignments;
        m_shards.ranks.addUp(message);
        all.reassignments = message.back();
        if (m_recordMoves && all.labels.empty())
            all.moves = m_shards.ranks.join(std::move(all.moves), Communicator::To::First);
        else if (m_recordMoves)
            all.labels = m_shards.ranks.join(std::move(all.labels), Communicator::To::First);
        return all;
    }

    const ClusterSums& sums() override { return m_sums; }

    std::vector<std::int32_t> labels() override {
        return m_shards.askRows([](Shard& shard) { return shard.partition->labels(); });
    }

    std::vector<FarRow> farthestRows(const Matrix& centroids, int count,
                                     Monitor& monitor) override {
        std::vector<FarRow> all = m_shards.askAll(count, [&](Shard& shard) {
            std::vector<FarRow> rows = shard.partition->farthestRows(centroids, count, monitor);
            for (FarRow& far : rows)
                far.row += shard.firstRow;
            return rows;
        });
        std::erase_if(all, [](const FarRow& far) { return far.distance == 0; });
        keepFarthest(all, count);
        return all;
    }

private:
    Shards& m_shards;
    bool m_recordMoves;
    ClusterSums m_sums;
};

class ShardedEngine : public Engine {
public:
    ShardedEngine(std::vector<std::unique_ptr<Engine>> engines, Communicator* ranks)
        : Engine(engines.front()->facts(), engines.front()->workers().count()),
          m_shards{ranks != nullptr ? *ranks : m_alone} {
        const int ownRank = m_shards.ranks.rank();
        std::vector<std::array<std::int64_t, 2>> owned;
        for (const auto& engine : engines) {
            owned.push_back({ownRank, engine->rows()});
            m_weights.insert(m_weights.end(), engine->weights().begin(), engine->weights().end());
        }
        m_weights = m_shards.ranks.join(std::move(m_weights));
        Matrix& matrix = describe().matrix;
        matrix.values = nullptr;
        matrix.weights = weightsOrNull(m_weights);
        matrix.rows = 0;
        for (const auto [rank, rows] : m_shards.ranks.join(owned)) {
            if (rank == ownRank) {
                m_shards.own.push_back({std::move(engines[m_shards.own.size()]),
                                        m_shards.rowCounts.size(), matrix.rows});
            }
            m_shards.rowCounts.push_back(rows);
            matrix.rows += rows;
        }
    }

    Footprint footprint() const override {
        Footprint all;
        for (const Shard& shard : m_shards.own) {
            const Footprint own = shard.engine->footprint();
            all = {all.peakGpuBytes + own.peakGpuBytes, all.totalGpuBytes + own.totalGpuBytes,
                   all.streamedBytes + own.streamedBytes};
        }
        return all;
    }

    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return m_shards.front().makeSibling(rows);
    }

    Survey survey(Monitor& monitor) override {
        Survey own(columns());
        for (const Survey& part :
             m_shards.ask([&](Shard& shard) { return shard.engine->survey(monitor); }))
            own.merge(part);
        return mergeAcross(m_shards.ranks, own);
    }

    HostMatrix copyRows(std::span<const std::int64_t> rows) override {
        return m_shards.fetch(
            m_shards.points(rows.size()), rows, m_shards.rowCounts,
            [](Shard& shard, const auto& local) { return shard.engine->copyRows(local); });
    }

    std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) override {
        return m_shards.askRows(
            [&](Shard& shard) { return shard.engine->findNearest(points, monitor); });
    }

    SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) override {
        m_shards.tell(
            [&](Shard& shard) { shard.seeding = &shard.engine->beginSeeding(firstSeed, monitor); });
        return m_seeding;
    }

    Partition& beginRun(const RunPlan& plan, Monitor& monitor) override {
        return m_partition.emplace(m_shards, plan, monitor);
    }

    /// Each rank learns from the whole sketch, so that no batch waits for a message.
    std::unique_ptr<MiniBatches> beginBatches(const BatchPlan& plan, Engine& source,
                                              Monitor& monitor) override {
        return m_shards.front().beginBatches(plan, source, monitor);
    }

private:
    Communicator m_alone;
    Shards m_shards;
    std::vector<float> m_weights;
    ShardedSeeding m_seeding{m_shards};
    std::optional<ShardedPartition> m_partition;
};

} // namespace

std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards,
                                          Communicator* ranks) {
    return std::make_unique<ShardedEngine>(std::move(shards), ranks);
}

} // namespace lloydscope
