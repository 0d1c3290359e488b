import pytest

pytest.register_assert_rewrite("probe")
from probe import Container  # noqa: E402


@pytest.fixture
def containers():
    made = []

    def make(*gib):
        made.append(Container(*gib))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def container(containers):
    return containers(3)
