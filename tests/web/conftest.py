import pytest
from fastapi.testclient import TestClient

from recsql.web.app import application


@pytest.fixture
def app_of():
    """A client of the application, in this process."""
    return lambda recommender, key=None: TestClient(
        application(recommender, key), "http://localhost:8000", follow_redirects=False
    )


@pytest.fixture
def http(example, app_of):
    return app_of(example)
