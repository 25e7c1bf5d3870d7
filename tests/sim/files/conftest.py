import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text byte for byte, and return the file's path."""

    def save(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
