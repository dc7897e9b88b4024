import pytest

from tests.research.document_check import sample


@pytest.fixture
def report(project, site):
    return sample.write_report(project, site)
