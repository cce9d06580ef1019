#include "core/kmeans/ShardedEngine.h"

#include <algorithm>

namespace lloydscope {
namespace {

template <typename Vector>
void append(Vector& all, const Vector& more) {
    all.insert(all.end(), more.begin(), more.end());
}

class ShardedEngine : public Engine {
public:
    explicit ShardedEngine(std::vector<std::unique_ptr<Engine>> engines) {
        for (auto& engine : engines) {
            const std::int64_t first = m_rows;
            m_rows += engine->rows();
            m_shards.push_back({std::move(engine), first});
        }
    }

    std::string name() const override { return m_shards.front().engine->name(); }
    std::string device() const override { return m_shards.front().engine->device(); }
    std::int64_t rows() const override { return m_rows; }
    int columns() const override { return m_shards.front().engine->columns(); }

    std::unique_ptr<Engine> makeSibling(const Matrix& rows) const override {
        return m_shards.front().engine->makeSibling(rows);
    }

    Survey survey(Monitor& monitor) override {
        Survey all(columns());
        for (Shard& shard : m_shards)
            all.merge(shard.engine->survey(monitor));
        return all;
    }

    std::vector<float> copyRows(std::span<const std::int64_t> rows) override {
        return gather(
            rows, [](const Shard& shard) { return shard.engine->rows(); }, columns(),
            [](Shard& shard, const auto& local) { return shard.engine->copyRows(local); });
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        for (Shard& shard : m_shards)
            shard.engine->beginSeeding(firstSeed, monitor);
    }

    double largestSeedDistance() override {
        double largest = 0;
        for (Shard& shard : m_shards)
            largest = std::max(largest, shard.engine->largestSeedDistance());
        return largest;
    }

    std::uint64_t weighRows(double scale) override {
        std::uint64_t total = 0;
        for (Shard& shard : m_shards)
            total += shard.weight = shard.engine->weighRows(scale);
        return total;
    }

    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        return gather(offsets, &Shard::weight, columns(), [](Shard& shard, const auto& local) {
            return shard.engine->drawRows(local);
        });
    }

    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        std::vector<std::uint64_t> gains(candidates.size() / columns());
        for (Shard& shard : m_shards) {
            shard.gains = shard.engine->tryCandidates(candidates, monitor);
            std::ranges::transform(gains, shard.gains, gains.begin(), std::plus());
        }
        return gains;
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        for (Shard& shard : m_shards) {
            shard.engine->acceptCandidate(index, monitor);
            shard.weight -= shard.gains[index];
        }
    }

    void beginProposals(const ProposalPlan& plan, Monitor& monitor) override {
        for (Shard& shard : m_shards) {
            shard.engine->beginProposals(plan, monitor);
            shard.weight += plan.evenWeight * shard.engine->rows();
        }
    }

    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor) override {
        return gather(offsets, &Shard::weight, 1, [&](Shard& shard, const auto& local) {
            std::vector<Proposal> proposals = shard.engine->propose(local, seeds, monitor);
            for (Proposal& proposal : proposals)
                proposal.row += shard.firstRow;
            return proposals;
        });
    }

    void beginRun(const RunPlan& plan, Monitor& monitor) override {
        for (Shard& shard : m_shards)
            shard.engine->beginRun(plan, monitor);
    }

    void assign(std::span<const float> centroids, Monitor& monitor) override {
        for (Shard& shard : m_shards) {
            Monitor part(monitor, double(shard.firstRow) / double(m_rows),
                         double(shard.engine->rows()) / double(m_rows));
            shard.engine->assign(centroids, part);
        }
    }

    Step commit() override {
        Step all;
        for (Shard& shard : m_shards) {
            Step step = shard.engine->commit();
            for (Move& move : step.moves)
                move.row += shard.firstRow;
            all.reassignments += step.reassignments;
            append(all.moves, step.moves);
            append(all.labels, step.labels);
            if (&shard == &m_shards.front())
                m_sums = shard.engine->sums();
            else
                m_sums.merge(shard.engine->sums());
        }
        return all;
    }

    const ClusterSums& sums() override { return m_sums; }

    std::vector<std::int32_t> labels() override {
        std::vector<std::int32_t> all;
        for (Shard& shard : m_shards)
            append(all, shard.engine->labels());
        return all;
    }

    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        std::vector<FarRow> all;
        for (Shard& shard : m_shards) {
            for (const FarRow& far : shard.engine->farthestRows(centroids, count, monitor))
                all.push_back({far.row + shard.firstRow, far.distance});
        }
        keepFarthest(all, count);
        return all;
    }

private:
    struct Shard {
        std::unique_ptr<Engine> engine;
        std::int64_t firstRow = 0;
        std::uint64_t weight = 0;
        std::vector<std::uint64_t> gains = {};
    };

    /// Has each shard `fetch` `width` values for each of the positions within its extent.
    template <typename Position, typename Extent, typename Fetch,
              typename Values = std::invoke_result_t<Fetch, Shard&, std::vector<Position>>>
    Values gather(std::span<const Position> positions, Extent extentOf, std::size_t width,
                  Fetch fetch) {
        Values values(positions.size() * width);
        Position first = 0;
        for (Shard& shard : m_shards) {
            const Position extent = std::invoke(extentOf, shard);
            std::vector<Position> local;
            std::vector<std::size_t> places;
            for (std::size_t place = 0; place < positions.size(); ++place) {
                if (positions[place] >= first && positions[place] - first < extent) {
                    local.push_back(positions[place] - first);
                    places.push_back(place);
                }
            }
            first += extent;
            if (local.empty())
                continue;
            const Values found = fetch(shard, local);
            for (std::size_t index = 0; index < places.size(); ++index)
                std::copy_n(&found[index * width], width, &values[places[index] * width]);
        }
        return values;
    }

    std::vector<Shard> m_shards;
    std::int64_t m_rows = 0;
    ClusterSums m_sums;
};

} // namespace

std::unique_ptr<Engine> makeShardedEngine(std::vector<std::unique_ptr<Engine>> shards) {
    return std::make_unique<ShardedEngine>(std::move(shards));
}

} // namespace lloydscope
