-- The users with the most ratings
SELECT user_id, count(*) AS ratings, avg(rating) AS mean
FROM ratings GROUP BY user_id ORDER BY ratings DESC LIMIT 20;
