import pytest

from bot.folders import cache_folder
from scanners.secrets.scanner import SecretScanner


@pytest.fixture(scope="session")
def scanner(_own_cache_folder):
    return SecretScanner(cache_folder())
