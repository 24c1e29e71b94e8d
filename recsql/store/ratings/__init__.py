"""The ratings, their copy under integer keys, and each user's ratings packed in one BLOB."""
