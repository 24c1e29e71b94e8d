"""`Recommender`, the one class that programs and the command line use, with its methods in groups.

A method that needs NumPy imports it when called, so that a list or a rating starts quickly.
"""

from recsql.api.experiments import Experiments
from recsql.api.imports import Imports
from recsql.api.lists import Lists
from recsql.api.models import Models
from recsql.api.upkeep import Upkeep
from recsql.api.writes import Writes


class Recommender(Imports, Writes, Lists, Models, Experiments, Upkeep):
    """A recommender in the SQLite file at `path`. One instance can serve many threads.

    Only what adds ratings, events, items or weights creates the file. An error that the
    caller can do something about is a `RecsqlError`.
    """
