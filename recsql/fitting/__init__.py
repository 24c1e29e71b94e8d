"""The parts that algorithms are built from: their settings, solvers and searches."""
