-- One row: whether stored ratings reach both ends of a range. Each search stops at its first hit.
SELECT EXISTS (SELECT 1 FROM keyed_ratings WHERE rating <= :low)
    AND EXISTS (SELECT 1 FROM keyed_ratings WHERE rating >= :high);
