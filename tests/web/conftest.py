import pytest
from django.utils.html import strip_tags


@pytest.fixture
def read(client):
    """A page's words."""

    def get(path, status=200, **query):
        response = client.get(path, query, follow=True)
        assert response.status_code == status, response.text
        return " ".join(strip_tags(response.text).split())

    return get
