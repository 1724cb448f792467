"""Where Volks keeps its state."""

import os
from pathlib import Path


def volks_home() -> Path:
    """`VOLKS_HOME`, or the platform's user data folder. It may not exist yet."""
    if configured := os.environ.get("VOLKS_HOME"):
        return Path(configured).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("volks", appauthor=False)
