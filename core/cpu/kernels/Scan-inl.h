// Screening rows against many points. Each lane holds one row, and points are broadcast.
#if defined(LLOYDSCOPE_CPU_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LLOYDSCOPE_CPU_SCAN_INL
#undef LLOYDSCOPE_CPU_SCAN_INL
#else
#define LLOYDSCOPE_CPU_SCAN_INL
#endif

#include "core/cpu/kernels/Tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lloydscope::cpu::HWY_NAMESPACE {

/// For each row of a chunk, the two least keys so far and the slot that has the first.
struct Leaders {
    HWY_ALIGN std::int32_t least[tiledChunkRows];
    HWY_ALIGN std::int32_t second[tiledChunkRows];
    HWY_ALIGN std::int32_t slots[tiledChunkRows];
};

/// One vector of Leaders, in registers.
struct LeaderLanes {
    Ints least = hn::Set(ints, INT_MAX);
    Ints second = hn::Set(ints, INT_MAX);
    Ints slots = hn::Zero(ints);

    static HWY_INLINE LeaderLanes load(const Leaders& from, int row) {
        return {hn::Load(ints, from.least + row), hn::Load(ints, from.second + row),
                hn::Load(ints, from.slots + row)};
    }

    HWY_INLINE void store(Leaders& to, int row) const {
        hn::Store(least, ints, to.least + row);
        hn::Store(second, ints, to.second + row);
        hn::Store(slots, ints, to.slots + row);
    }

    HWY_INLINE void meet(Ints slot, Ints key) {
        slots = hn::IfThenElse(hn::Lt(key, least), slot, slots);
        second = hn::Min(second, hn::Max(least, key));
        least = hn::Min(least, key);
    }
};

/// Up to Metric::chunk rows of a list, packed into panels.
template <class Metric>
class Chunk {
public:
    /// Takes the first rows of `rows`. Those after them are fetched while these are measured.
    HWY_INLINE Chunk(const ScreenView& screen, RowList rows, std::int32_t* panels)
        : m_screen(screen),
          m_panels(panels),
          m_size(std::min(Metric::chunk, int(rows.size()))),
          m_following(
              rows.subspan(m_size, std::min<std::size_t>(Metric::chunk, rows.size() - m_size))) {
        padList(rows.data(), m_size, m_rows);
        for (int row = 0; row < m_size; row += panelRows)
            Metric::pack(screen, m_rows + row, panel(row), m_rowTerms + row);
    }

    int size() const { return m_size; }
    int row(int index) const { return m_rows[index]; }

    /// Finds the leaders among the slots from `begin` to `end`.
    HWY_INLINE void measure(int begin, int end, Leaders& leaders, const Worker& worker) {
        if constexpr (std::is_same_v<Metric, TileMetric>)
            measureTiles(begin, end, leaders, worker);
        else
            measurePanels(begin, end, leaders, worker);
    }

    /// Stores the lower bounds that `keys` imply in an array over the block's rows.
    HWY_INLINE void storeLower(const std::int32_t* keys, float* lower) const {
        for (int first = 0; first < m_size; first += lanes) {
            const Floats bounds = lowerBound<Metric>(m_screen.margin, hn::Load(ints, keys + first),
                                                     m_rowTerms + first);
            if (first + lanes <= m_size && m_rows[first + lanes - 1] - m_rows[first] == lanes - 1)
                hn::StoreU(bounds, floats, lower + m_rows[first]);
            else
                hn::ScatterIndex(bounds, floats, lower, hn::Load(ints, m_rows + first));
        }
    }

    /// Calls `take(row, slot, upper, lower)` with each row's leader, the upper bound on the
    /// distance to that, and the lower bound on the distance to the second.
    template <class Take>
    HWY_INLINE void forEachLeader(const Leaders& leaders, Take take) const {
        HWY_ALIGN float upper[Metric::chunk];
        HWY_ALIGN float lower[Metric::chunk];
        for (int first = 0; first < m_size; first += lanes) {
            const LeaderLanes keys = LeaderLanes::load(leaders, first);
            hn::Store(upperBound<Metric>(m_screen.margin, keys.least, m_rowTerms + first), floats,
                      upper + first);
            hn::Store(lowerBound<Metric>(m_screen.margin, keys.second, m_rowTerms + first), floats,
                      lower + first);
        }
        for (int index = 0; m_screen.clipped != nullptr && index < m_size; ++index) {
            if (m_screen.clipped[leaders.slots[index]] != 0)
                upper[index] = infinity;
        }
        for (int index = 0, size = m_size; index < size; ++index)
            take(m_rows[index], leaders.slots[index], upper[index], lower[index]);
    }

private:
    std::int32_t* panel(int row) const {
        return m_panels + std::int64_t(row) * Metric::panelWords(m_screen);
    }

    HWY_INLINE void measurePanels(int begin, int end, Leaders& leaders, const Worker& worker) {
        // A slice of the points stays in the second-level cache while each panel meets it.
        const int slice = std::max(8192 / m_screen.words, 1) * tilePoints;
        const int rowsPerTile = (panelRows * tilePoints - 1) / (end - begin) + 1;
        for (int first = begin, last = 0; first < end; first = last) {
            worker.throwIfCancelled();
            last = first + std::min(slice, end - first);
            for (int row = 0; row < m_size; row += panelRows) {
                LeaderLanes low = first == begin ? LeaderLanes{} : LeaderLanes::load(leaders, row);
                LeaderLanes high =
                    first == begin ? LeaderLanes{} : LeaderLanes::load(leaders, row + lanes);
                measurePanel<Metric>(
                    m_screen, panel(row), first, last,
                    [&](int slot, Ints lowKeys, Ints highKeys) HWY_ATTR {
                        low.meet(hn::Set(ints, slot), lowKeys);
                        high.meet(hn::Set(ints, slot), highKeys);
                    },
                    [&]() HWY_ATTR { prefetch(rowsPerTile); });
                low.store(leaders, row);
                high.store(leaders, row + lanes);
            }
        }
    }

    HWY_INLINE void measureTiles(int begin, int end, Leaders& leaders, const Worker& worker) {
        for (int first = begin; first < end; first += lanes) {
            worker.throwIfCancelled();
            const int count = std::min(lanes, end - first);
            PointTile tile(m_screen, first, count);
            const auto meet = [&](int row) HWY_ATTR {
                LeaderLanes own = first == begin ? LeaderLanes{} : LeaderLanes::load(leaders, row);
                for (int point = 0; point < count; ++point) {
                    own.meet(hn::Set(ints, first + point),
                             hn::Add(Metric::start(m_screen, first + point),
                                     tile.products(row / lanes, point)));
                }
                own.store(leaders, row);
            };
            // A strip's products are read while the next strip is multiplied.
            int row = 0;
            for (; row < m_size; row += lanes) {
                tile.multiply(panel(row - row % panelRows) + row % panelRows, row / lanes);
                prefetch(lanes * lanes / (end - begin) + 1);
                if (const int point = first + lanes + row / lanes; point < end)
                    fetchWhole(m_screen.points, point);
                if (row > 0)
                    meet(row - lanes);
            }
            meet(row - lanes);
        }
    }

    /// Sends for all of a row or a point, into the second-level cache.
    HWY_INLINE void fetchWhole(const void* lines, std::int64_t index) const {
        const auto* start = static_cast<const std::int32_t*>(lines) + index * m_screen.words;
        for (int word = 0; word < m_screen.words; word += 16)
            __builtin_prefetch(start + word, 0, 2);
    }

    /// The processor cannot foresee which rows pruning has left, but follows a long row by itself.
    /// It waits when more than about ten cache lines are under way, so few are asked for at a time.
    HWY_INLINE void prefetch(int rows) {
        for (; rows > 0 && !m_following.empty(); --rows, m_following = m_following.subspan(1)) {
            if constexpr (std::is_same_v<Metric, TileMetric>) {
                fetchWhole(m_screen.rows, m_following.front());
                continue;
            }
            const int words = std::min(m_screen.words, 64);
            const auto* start = static_cast<const std::int32_t*>(m_screen.rows) +
                                std::int64_t(m_following.front()) * m_screen.words;
            for (int word = 0; word < words - 1; word += 16)
                __builtin_prefetch(start + word);
            __builtin_prefetch(start + words - 1);
        }
    }

    HWY_ALIGN std::int32_t m_rows[Metric::chunk];
    HWY_ALIGN std::int32_t m_rowTerms[Metric::chunk];
    const ScreenView& m_screen;
    std::int32_t* m_panels;
    int m_size;
    RowList m_following;
};

/// Where `group` has the lesser key, takes over its leaders.
HWY_INLINE void mergeLeaders(Leaders& best, const Leaders& group, int rows) {
    for (int row = 0; row < rows; row += lanes) {
        const LeaderLanes old = LeaderLanes::load(best, row);
        const LeaderLanes rival = LeaderLanes::load(group, row);
        const auto wins = hn::Lt(rival.least, old.least);
        LeaderLanes{hn::Min(rival.least, old.least), hn::IfThenElse(wins, rival.second, old.second),
                    hn::IfThenElse(wins, rival.slots, old.slots)}
            .store(best, row);
    }
}

template <class Metric>
HWY_NOINLINE void scanAllWith(const ScreenView& screen, const BlockBounds bounds, RowList rows,
                              std::int32_t* panels, const Worker& worker) {
    const Grouping groups = bounds.groups;
    const int groupCount = groups.count();
    for (std::size_t first = 0; first < rows.size(); first += Metric::chunk) {
        Chunk<Metric> chunk(screen, rows.subspan(first), panels);
        Leaders best;
        Leaders others;
        for (int group = 0; group < groupCount; ++group) {
            Leaders& leaders = group == 0 ? best : others;
            chunk.measure(groups.begin(group), groups.end(group), leaders, worker);
            if (groupCount > 1)
                chunk.storeLower(leaders.least, bounds.lowerOf(group));
            if (group > 0)
                mergeLeaders(best, others, chunk.size());
        }
        chunk.forEachLeader(best, [&](int row, int slot, float upper, float lower) {
            bounds.slots[row] = slot;
            bounds.upper[row] = upper;
            bounds.lowerOf(groupCount > 1 ? slot / groups.size : 0)[row] = lower;
        });
    }
}

template <class Metric>
HWY_NOINLINE void scanGroupWith(const ScreenView& screen, const BlockBounds bounds, RowList rows,
                                int group, std::int32_t* panels, const Worker& worker) {
    for (std::size_t first = 0; first < rows.size(); first += Metric::chunk) {
        Chunk<Metric> chunk(screen, rows.subspan(first), panels);
        Leaders leaders;
        chunk.measure(bounds.groups.begin(group), bounds.groups.end(group), leaders, worker);
        chunk.storeLower(leaders.least, bounds.lowerOf(group));
        chunk.forEachLeader(leaders, [&](int row, int slot, float upper, float lower) {
            // Who wins is unpredictable. So a loser writes too, to the spare entry after the rows.
            const int spare = bounds.stride - 1;
            const int target = spare + (-int(upper <= bounds.upper[row]) & (row - spare));
            bounds.slots[target] = slot;
            bounds.upper[target] = upper;
            bounds.runnerUp[target] = lower;
        });
    }
}

template <class Metric>
HWY_NOINLINE void listWithinReachWith(const ScreenView& screen, int rows, int points,
                                      const float* reaches, std::int32_t* panel,
                                      const RowLists& out) {
    std::fill_n(out.sizes, points, 0);
    for (int first = 0; first < rows; first += panelRows) {
        HWY_ALIGN std::int32_t panelList[panelRows];
        HWY_ALIGN std::int32_t rowTerms[panelRows];
        for (int half = 0; half < panelRows; half += lanes) {
            hn::Store(hn::Min(hn::Iota(ints, first + half), hn::Set(ints, rows - 1)), ints,
                      panelList + half);
        }
        Metric::pack(screen, panelList, panel, rowTerms);

        const auto reachOf = [&](int row) HWY_ATTR {
            return hn::LoadNOr(hn::Set(floats, -infinity), floats, reaches + std::min(row, rows),
                               std::max(0, rows - row));
        };
        const Floats lowReach = reachOf(first);
        const Floats highReach = reachOf(first + lanes);
        measurePanel<Metric>(
            screen, panel, 0, points,
            [&](int point, Ints low, Ints high) HWY_ATTR {
                const auto lowNear =
                    hn::Le(lowerBound<Metric>(screen.margin, low, rowTerms), lowReach);
                const auto highNear =
                    hn::Le(lowerBound<Metric>(screen.margin, high, rowTerms + lanes), highReach);
                if (hn::AllFalse(floats, hn::Or(lowNear, highNear)))
                    return;
                appendRows(out.begin(point), out.sizes[point], first, lowNear);
                appendRows(out.begin(point), out.sizes[point], first + lanes, highNear);
            },
            [] {});
    }
}

template <class Metric>
HWY_NOINLINE void rankRowsWith(const ScreenView& sketch, int k, std::span<RowRank> ranks,
                               const Worker& worker) {
    Buffer<std::int32_t> panels(std::size_t(Metric::chunk) * Metric::panelWords(sketch));
    std::int32_t list[Metric::chunk];
    std::iota(list, list + Metric::chunk, 0);
    for (std::size_t first = 0; first < ranks.size(); first += Metric::chunk) {
        const ScreenView own = sketch.from(std::int64_t(first));
        const RowList rows(list, std::min<std::size_t>(Metric::chunk, ranks.size() - first));
        Chunk<Metric> chunk(own, rows, panels.data());
        Leaders leaders;
        chunk.measure(0, k, leaders, worker);
        for (int row = 0; row < chunk.size(); ++row)
            ranks[first + row] = {leaders.least[row], leaders.second[row], leaders.slots[row]};
    }
}

/// Calls `use` with the screen's metric.
template <class Use>
HWY_INLINE void withMetric(const ScreenView& screen, Use use) {
    if (screen.integer)
        use(IntegerMetric());
    else if (screen.words <= stretchLength)
        use(DirectMetric());
    else
        use(StretchedMetric());
}

/// The same for a Chunk that meets so many points at a time, which may pay for tiles.
template <class Use>
HWY_INLINE void withChunkMetric(const ScreenView& screen, int points, Use use) {
    if constexpr (HWY_TARGET == HWY_AVX3_SPR) {
        if (points >= 12 && fillsTiles(screen) && mayUseAmx()) {
            const TileSession session;
            use(TileMetric());
            return;
        }
    }
    withMetric(screen, use);
}

inline void scanAll(const ScreenView& screen, const BlockBounds& bounds, RowList rows,
                    std::int32_t* panels, const Worker& worker) {
    withChunkMetric(screen, bounds.groups.size, [&](auto metric) HWY_ATTR {
        scanAllWith<decltype(metric)>(screen, bounds, rows, panels, worker);
    });
}

inline void scanGroup(const ScreenView& screen, const BlockBounds& bounds, RowList rows, int group,
                      std::int32_t* panels, const Worker& worker) {
    if (rows.empty())
        return;
    withChunkMetric(screen, bounds.groups.size, [&](auto metric) HWY_ATTR {
        scanGroupWith<decltype(metric)>(screen, bounds, rows, group, panels, worker);
    });
}

inline void rankRows(const std::int16_t* rows, const SketchPoints& points, std::span<RowRank> ranks,
                     const Worker& worker) {
    const ScreenView sketch{.integer = true,
                            .words = points.stride / 2,
                            .rows = rows,
                            .points = points.values,
                            .margin = {},
                            .halfSquares = points.biases};
    withChunkMetric(sketch, points.k, [&](auto metric) HWY_ATTR {
        if constexpr (std::is_base_of_v<IntegerMetric, decltype(metric)>)
            rankRowsWith<decltype(metric)>(sketch, points.k, ranks, worker);
    });
}

inline void listWithinReach(const ScreenView& screen, int rows, int points, const float* reaches,
                            std::int32_t* panels, const RowLists& out) {
    withMetric(screen, [&](auto metric) HWY_ATTR {
        listWithinReachWith<decltype(metric)>(screen, rows, points, reaches, panels, out);
    });
}

} // namespace lloydscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
