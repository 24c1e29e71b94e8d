-- One row per user whose id holds a text: that very id first, then those with the most ratings.
SELECT user_id, rating_count
FROM user_keys, (SELECT ? AS wanted)
WHERE instr(lower(user_id), lower(wanted))
ORDER BY user_id = wanted DESC, rating_count DESC
LIMIT ?;
