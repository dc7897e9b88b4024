"""Install and uninstall. Each step looks before it acts, so either can be run again after any failure."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pathfinder.claude_code.installation import alias, layout, links, receipt
from pathfinder.claude_code.installation.outcome import Outcome
from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.registry import MARKETPLACE, PLUGIN, Registry
from pathfinder.core import bundle, claude_program, files, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.lock import locked


def install(with_alias: bool, commands: Sequence[str]) -> Outcome:
    """Install or upgrade. `commands` are the names to link to the launcher."""
    registry = Registry.find()
    with _recording() as (made, outcome):
        marketplace = registry.marketplace()
        launcher = Path(bundle.root(), layout.LAUNCHER)
        if marketplace and is_hosts_copy():
            # The host fetches and updates this one. The folder of its cached copy changes with each version.
            launcher = Path(marketplace["installLocation"], layout.LAUNCHER)
        else:
            _lay_out(outcome)
            _add_marketplace(registry, _source(marketplace) if marketplace else None, outcome)
            made.hosts = sorted({*made.hosts, _this_host()})
        _enable(registry, outcome)
        with outcome.optional("The /deep-research alias was not changed"):
            (alias.add if with_alias else alias.remove)(made, outcome)
        if bundle.from_wheel():
            with outcome.optional("The plugin will try again at its first use"):
                _install_libraries()
        elif commands:
            with outcome.optional("The commands were not linked"):
                links.add(launcher, commands, made, outcome)
    return outcome


def uninstall() -> Outcome:
    registry = Registry.find()
    with _recording() as (made, outcome):
        # First, since it reads a template: removing a marketplace can delete this very program's folder.
        alias.remove(made, outcome)
        if registry.users_plugin():
            registry.run("plugin", "uninstall", PLUGIN, "--scope", "user")
            outcome.changes.append(f"Uninstalled the plugin {PLUGIN}.")
        if registry.marketplace():
            registry.run("plugin", "marketplace", "remove", MARKETPLACE)
            outcome.changes.append(f"Removed the marketplace {MARKETPLACE}.")
        made.hosts = [folder for folder in made.hosts if folder != _this_host() and os.path.isdir(folder)]
        if made.hosts:
            others = ", ".join(made.hosts)
            outcome.notes.append(f"{layout.folder()} and the commands stay, since {others} uses them too.")
        else:
            links.remove(made, outcome)
            if layout.remove():
                outcome.changes.append(f"Removed {layout.folder()}.")
    with suppress(OSError):
        layout.data_folder().rmdir()
    if outcome.changes:
        outcome.notes.append(
            f"Your research, memory and settings stay, and so does the cache in {project.cache_folder()}."
        )
    return outcome


def is_hosts_copy() -> bool:
    """Whether this Pathfinder is one that Claude Code fetched from a marketplace."""
    return files.is_inside(os.path.join(claude_program.config_folder(), "plugins"), bundle.root())


@contextmanager
def _recording() -> Iterator[tuple[Receipt, Outcome]]:
    """One change at a time. If it stops half way, what it did is still saved and told."""
    layout.data_folder().mkdir(parents=True, exist_ok=True)
    with locked(layout.data_folder()):
        made, outcome = receipt.read(), Outcome()
        try:
            yield made, outcome
        except (OSError, Refusal) as error:
            done = [f"Done before that: {change}" for change in outcome.changes]
            raise Refusal(*explain(error), *done) from None
        finally:
            receipt.write(made)


def _this_host() -> str:
    return os.path.realpath(claude_program.config_folder())


def _lay_out(outcome: Outcome) -> None:
    if not layout.is_current():
        verb = "Updated the plugin in" if layout.folder().exists() else "Copied the plugin to"
        layout.lay_out()
        outcome.changes.append(f"{verb} {layout.folder()}.")


def _source(marketplace: dict[str, object]) -> str:
    return str(marketplace.get("path") or marketplace.get("repo") or marketplace.get("url") or "elsewhere")


def _add_marketplace(registry: Registry, source: str | None, outcome: Outcome) -> None:
    if source and os.path.realpath(source) == os.path.realpath(layout.folder()):
        return
    registry.run("plugin", "marketplace", "add", str(layout.folder()))
    replaced = f", in place of {source}" if source else ""
    outcome.changes.append(f"Added the marketplace {MARKETPLACE} to Claude Code{replaced}.")


def _enable(registry: Registry, outcome: Outcome) -> None:
    plugin = registry.users_plugin()
    if plugin is None:
        registry.run("plugin", "install", PLUGIN, "--scope", "user")
        outcome.changes.append(f"Installed the plugin {PLUGIN} {bundle.version()}, for all your projects.")
        return
    if plugin.get("version") != bundle.version() and not is_hosts_copy():
        registry.run("plugin", "update", PLUGIN, "--scope", "user")
        outcome.changes.append(f"Updated the plugin from {plugin.get('version')} to {bundle.version()}.")
    if not plugin.get("enabled"):
        registry.run("plugin", "enable", PLUGIN, "--scope", "user")
        outcome.changes.append(f"Enabled the plugin {PLUGIN}.")


def _install_libraries() -> None:
    """The copy has the launcher's libraries, not the wheel's. Better to wait now than in a conversation."""
    # The launcher remembers the first Python that it finds, and this one may be the only one.
    python = os.path.dirname(os.path.realpath(sys.executable))
    env = os.environ | {"PATH": os.pathsep.join([*os.get_exec_path(), python])}
    launcher = layout.folder() / layout.LAUNCHER
    if subprocess.run([launcher, "--version"], env=env, stdout=subprocess.DEVNULL).returncode:
        raise Refusal("its libraries could not be installed.")
