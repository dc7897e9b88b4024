"""What a `package.json` depends on."""

from pathfinder.filetree.paths import join
from pathfinder.languages.manifests import Manifests, table_at


def all_dependencies(project: Manifests, folder: str) -> list[str]:
    """List what the package in a folder depends on, with its development and peer dependencies."""
    manifest = project.load(join(folder, "package.json"))
    names: list[str] = []
    for key in ("dependencies", "devDependencies", "peerDependencies"):
        names += table_at(manifest, key)
    return names


def runtime_dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each package that the one in a folder needs when it runs to its `package.json`."""
    path = join(folder, "package.json")
    return dict.fromkeys(table_at(project.load(path), "dependencies"), path)


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each package that the one in a folder is built on to its `package.json`.

    A published library counts only its `dependencies`: one with an adapter for Next.js is no Next.js app.
    """
    path = join(folder, "package.json")
    manifest = project.load(path)
    if not manifest.get("private") and {"exports", "module", "types"} & manifest.keys():
        return runtime_dependencies(project, folder)
    return dict.fromkeys(all_dependencies(project, folder), path)
