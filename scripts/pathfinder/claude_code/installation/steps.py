"""Install and uninstall. Each step looks before it acts, so either can be run again after any failure."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pathfinder.claude_code.installation import alias, links, plugin_copy, receipt
from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.registry import MARKETPLACE, PLUGIN, PluginRegistry
from pathfinder.claude_code.installation.report import InstallReport
from pathfinder.core import bundle, claude_program, files, process, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.lock import locked

# The launcher tries three installers, and gives each 15 minutes.
_LIBRARIES_SECONDS = 3 * 15 * 60


def install(with_alias: bool, commands: Sequence[str]) -> InstallReport:
    """Install or upgrade the plugin. `commands` are the names to link to the launcher."""
    registry = PluginRegistry.find()
    with _recording_changes() as (installed, report):
        marketplace = registry.marketplace()
        launcher = Path(bundle.root(), plugin_copy.LAUNCHER)
        if marketplace and is_marketplace_copy():
            # The host fetches and updates this one. The folder of its cached copy changes with each version.
            launcher = Path(marketplace["installLocation"], plugin_copy.LAUNCHER)
        else:
            _update_copy(report)
            _add_marketplace(registry, _source(marketplace) if marketplace else None, report)
            installed.hosts = sorted({*installed.hosts, _config_folder()})
        _enable(registry, report)
        for name in alias.NAMES:
            with report.optional(f"The /{name} alias was not changed"):
                (alias.add if with_alias else alias.remove)(name, installed, report)
        if bundle.from_wheel():
            with report.optional("The plugin will try again at its first use"):
                _install_libraries()
        elif commands:
            with report.optional("The commands were not linked"):
                links.add(launcher, commands, installed, report)
    return report


def uninstall() -> InstallReport:
    """Remove what `install` added. The copy and the links stay while another configuration uses them."""
    registry = PluginRegistry.find()
    with _recording_changes() as (installed, report):
        # First, since it reads a template: removing a marketplace can delete this very program's folder.
        for name in alias.NAMES:
            alias.remove(name, installed, report)
        if registry.users_plugin():
            registry.run("plugin", "uninstall", PLUGIN, "--scope", "user")
            report.changes.append(f"Uninstalled the plugin {PLUGIN}.")
        if registry.marketplace():
            registry.run("plugin", "marketplace", "remove", MARKETPLACE)
            report.changes.append(f"Removed the marketplace {MARKETPLACE}.")
        installed.hosts = [
            folder for folder in installed.hosts if folder != _config_folder() and os.path.isdir(folder)
        ]
        if installed.hosts:
            others = ", ".join(installed.hosts)
            report.notes.append(
                f"{plugin_copy.folder()} and the commands stay, since {others} uses them too."
            )
        else:
            links.remove(installed, report)
            if plugin_copy.remove():
                report.changes.append(f"Removed {plugin_copy.folder()}.")
    with suppress(OSError):
        plugin_copy.data_folder().rmdir()
    if report.changes:
        report.notes.append(
            f"Your research, memory and settings stay, and so does the cache in {project.cache_folder()}."
        )
    return report


def is_marketplace_copy() -> bool:
    """Tell whether this Pathfinder is one that Claude Code fetched from a marketplace."""
    return files.is_inside(os.path.join(claude_program.config_folder(), "plugins"), bundle.root())


@contextmanager
def _recording_changes() -> Iterator[tuple[Receipt, InstallReport]]:
    """Lock the installation for a change. If that fails half way, what it did is still saved and reported."""
    plugin_copy.data_folder().mkdir(parents=True, exist_ok=True)
    with locked(plugin_copy.data_folder()):
        installed, report = receipt.read(), InstallReport()
        try:
            yield installed, report
        except (OSError, Refusal) as error:
            done = [f"Done before that: {change}" for change in report.changes]
            raise Refusal(*explain(error), *done) from None
        finally:
            receipt.write(installed)


def _config_folder() -> str:
    return os.path.realpath(claude_program.config_folder())


def _update_copy(report: InstallReport) -> None:
    if not plugin_copy.is_current():
        verb = "Updated the plugin in" if plugin_copy.folder().exists() else "Copied the plugin to"
        plugin_copy.write_copy()
        report.changes.append(f"{verb} {plugin_copy.folder()}.")


def _source(marketplace: dict[str, object]) -> str:
    return str(marketplace.get("path") or marketplace.get("repo") or marketplace.get("url") or "elsewhere")


def _add_marketplace(registry: PluginRegistry, source: str | None, report: InstallReport) -> None:
    if source and os.path.realpath(source) == os.path.realpath(plugin_copy.folder()):
        return
    registry.run("plugin", "marketplace", "add", str(plugin_copy.folder()))
    replaced = f", in place of {source}" if source else ""
    report.changes.append(f"Added the marketplace {MARKETPLACE} to Claude Code{replaced}.")


def _enable(registry: PluginRegistry, report: InstallReport) -> None:
    plugin = registry.users_plugin()
    if plugin is None:
        registry.run("plugin", "install", PLUGIN, "--scope", "user")
        report.changes.append(f"Installed the plugin {PLUGIN} {bundle.version()}, for all your projects.")
        return
    if plugin.get("version") != bundle.version() and not is_marketplace_copy():
        registry.run("plugin", "update", PLUGIN, "--scope", "user")
        report.changes.append(f"Updated the plugin from {plugin.get('version')} to {bundle.version()}.")
    if not plugin.get("enabled"):
        registry.run("plugin", "enable", PLUGIN, "--scope", "user")
        report.changes.append(f"Enabled the plugin {PLUGIN}.")


def _install_libraries() -> None:
    """Have the copy's launcher install its libraries now, so that no conversation waits for them."""
    # The launcher remembers the first Python that it finds, and this one may be the only one.
    python = os.path.dirname(os.path.realpath(sys.executable))
    env = os.environ | {"PATH": os.pathsep.join([*os.get_exec_path(), python])}
    launcher = plugin_copy.folder() / plugin_copy.LAUNCHER
    result = process.run([str(launcher), "--version"], env=env, timeout=_LIBRARIES_SECONDS)
    if result.start_error or result.timed_out or result.code:
        raise Refusal("its libraries could not be installed.", *result.error_output.splitlines()[-3:])
