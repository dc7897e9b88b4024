"""The one expected error, and how any other becomes words for a person or a model."""

import errno


class Refusal(Exception):
    """Something can't be done. Each problem says what is wrong, where, and what to do next."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


_REMEDIES = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some disk space and try again.",
    errno.EROFS: "Work in a folder that you can write to.",
    errno.EACCES: "Check its permissions and try again.",
    errno.EPERM: "Check its permissions and try again.",
}


def explain(error: Exception) -> list[str]:
    """The problems to show for `error`. A bug's traceback goes to a log file, not to the user."""
    if isinstance(error, Refusal):
        return error.problems
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return [f"{where}{error.strerror or error}. {_REMEDIES.get(error.errno or 0, '')}".strip()]
    return [f"Pathfinder hit a bug ({type(error).__name__}: {error}). {_log(error)}"]


def _log(error: Exception) -> str:
    import os
    import traceback

    from pathfinder.core import files, project

    path = os.path.join(project.cache_folder(), "last-error.log")
    try:
        files.replace(path, "".join(traceback.format_exception(error)))
    except OSError:
        return "Please report it."
    return f"Please report it, with {path}."
