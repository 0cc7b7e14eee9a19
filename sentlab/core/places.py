"""Where the cache lies. Imports nothing heavy, so that `sentlab cache` answers at once."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("SENTLAB_CACHE") or user_cache_path("sentlab")).expanduser()
