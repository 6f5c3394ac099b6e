import pytest

from tests.durability.journey import INIT, done, finish, new_project


@pytest.fixture
def warm(project):
    """Go through a workflow once, so that forks of this process have nothing left to import."""
    with new_project():
        done(*INIT)
        finish()
        done("resume")
