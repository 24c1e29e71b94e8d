-- One row per factor model, user and group of 16 factors: the user's factors, "folded in" from
-- their current ratings. That is a ridge regression on the item factors, which training has rotated
-- so that each factor can be solved on its own. The offset that training learned for the user is
-- added, scaled down by (ratings at training / ratings now)² as they rate more.
SELECT
    folded.model_key,
    folded.user_key,
    ridge.part,
    sum(q.f0 * folding.x) / (ridge.f0 + count(*) * spread.f0)
        + coalesce(own.f0 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f0,
    sum(q.f1 * folding.x) / (ridge.f1 + count(*) * spread.f1)
        + coalesce(own.f1 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f1,
    sum(q.f2 * folding.x) / (ridge.f2 + count(*) * spread.f2)
        + coalesce(own.f2 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f2,
    sum(q.f3 * folding.x) / (ridge.f3 + count(*) * spread.f3)
        + coalesce(own.f3 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f3,
    sum(q.f4 * folding.x) / (ridge.f4 + count(*) * spread.f4)
        + coalesce(own.f4 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f4,
    sum(q.f5 * folding.x) / (ridge.f5 + count(*) * spread.f5)
        + coalesce(own.f5 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f5,
    sum(q.f6 * folding.x) / (ridge.f6 + count(*) * spread.f6)
        + coalesce(own.f6 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f6,
    sum(q.f7 * folding.x) / (ridge.f7 + count(*) * spread.f7)
        + coalesce(own.f7 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f7,
    sum(q.f8 * folding.x) / (ridge.f8 + count(*) * spread.f8)
        + coalesce(own.f8 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f8,
    sum(q.f9 * folding.x) / (ridge.f9 + count(*) * spread.f9)
        + coalesce(own.f9 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f9,
    sum(q.f10 * folding.x) / (ridge.f10 + count(*) * spread.f10)
        + coalesce(own.f10 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f10,
    sum(q.f11 * folding.x) / (ridge.f11 + count(*) * spread.f11)
        + coalesce(own.f11 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f11,
    sum(q.f12 * folding.x) / (ridge.f12 + count(*) * spread.f12)
        + coalesce(own.f12 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f12,
    sum(q.f13 * folding.x) / (ridge.f13 + count(*) * spread.f13)
        + coalesce(own.f13 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f13,
    sum(q.f14 * folding.x) / (ridge.f14 + count(*) * spread.f14)
        + coalesce(own.f14 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f14,
    sum(q.f15 * folding.x) / (ridge.f15 + count(*) * spread.f15)
        + coalesce(own.f15 * own.n2 / max(own.n2, count(*) * count(*)), 0) AS f15
FROM folded_users AS folded
CROSS JOIN factor_ridges AS ridge ON ridge.model_key = folded.model_key
CROSS JOIN factor_spreads AS spread
    ON spread.model_key = folded.model_key AND spread.part = ridge.part
LEFT JOIN factor_offsets AS own
    ON own.model_key = folded.model_key AND own.user_key = folded.user_key AND own.part = ridge.part
CROSS JOIN folding ON folding.model_key = folded.model_key AND folding.user_key = folded.user_key
CROSS JOIN item_factors AS q
    ON q.model_key = folded.model_key AND q.item_key = folding.item_key AND q.part = ridge.part
GROUP BY folded.user_key, folded.model_key, ridge.part;
