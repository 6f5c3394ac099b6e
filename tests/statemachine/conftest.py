import pytest


@pytest.fixture(autouse=True)
def _jobs(request):
    if not request.node.get_closest_marker("detached_jobs"):
        request.getfixturevalue("jobs_in_process")
