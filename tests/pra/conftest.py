import pytest

from worlds.validation import ValidationWorld


@pytest.fixture(scope="session")
def events():
    """A default life's observations, actions and next observations."""
    return ValidationWorld(7).random_events(13_000)


@pytest.fixture(scope="session")
def fingerprint():
    """Every saved byte of a model."""
    return lambda model: {name: value.tobytes() for name, value in model.state.export().items()}
