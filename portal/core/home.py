"""The folder that holds a portal's state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """STUDYSHELF_HOME, or the user's data folder. Created for its owner alone on first use."""
    folder = Path(os.environ.get("STUDYSHELF_HOME") or user_data_path("studyshelf")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
