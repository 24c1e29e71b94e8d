-- At most one row: the model that gives items their neighbors. That is the browsed model or, in a
-- blend, the member with the largest weight among those that relate items to each other.
SELECT member.model_key, member.shape, member.centered, member.leads, served.name
FROM browsed_model
-- The unary + stops SQLite from building a temporary index for this one lookup.
CROSS JOIN relating_models AS member ON +member.served_key = browsed_model.served_key
CROSS JOIN models AS served ON served.model_key = member.served_key
ORDER BY member.blend_weight DESC, member.member_index
LIMIT 1;
