-- One row: the model whose neighbors are asked for.
SELECT :model_key AS served_key;
