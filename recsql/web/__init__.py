"""`recsql serve`: an HTTP API and pages, as a thin layer on `Recommender`."""
