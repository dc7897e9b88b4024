"""A survey in a few lines, for a person or a model's prompt."""

from collections.abc import Iterable, Iterator

from pathfinder.core.strings import clip, counted, one_line
from pathfinder.languages.manifests import Table

_LONGEST_LINE = 400


def summary(report: Table) -> list[str]:
    return [clip(one_line(line), _LONGEST_LINE) for line in _lines(report)]


def _lines(report: Table) -> Iterator[str]:
    packages, drift = report["packages"], report["health"]["drift"]
    if len(packages) == 1:
        detail = f"{report['confidence']} confidence: {'; '.join(packages[0]['evidence'])}"
    else:
        detail = _few((f"{each['path']}: {each['topology']}" for each in packages), 8)
    yield f"Topology: {report['topology']} ({detail})"
    yield f"Fitness rules: {_fitness(report['health']['fitness'])}"
    if report["proposals"]:
        yield "fitness.json proposal available, not applied: " + _few(
            rule["id"] for rule in report["proposals"]
        )
    if issues := report["unresolved_required_issues"]:
        yield "Unresolved required issues: " + _few(f"{each['id']} ({each['detail']})" for each in issues)
    if cycles := report["cycles"]:
        yield f"Import cycles: {len(cycles)}, such as {' -> '.join(min(cycles, key=len))} and back"
    yield f"Dead exports: {_items(drift['dead_exports'], '{file}:{name}')}"
    yield f"Stale config: {_items(drift['stale_config'], '{file} {field} {value}')}"
    yield f"Vulnerabilities: {_items(drift['dependency_vuln'], '{name} ({severity})')}"
    yield f"Coverage: {_coverage(drift['coverage_trend'])}"
    for tests in report["tests"]:
        customs = (" or ".join(tests[key]) for key in ("frameworks", "assertions", "naming", "locations"))
        yield f"Tests in {tests['language']} (like {tests['example']}): {'; '.join(filter(None, customs))}"
    if hotspots := report["hotspots"]:
        yield "Changed most: " + _few(
            f"{each['file']} ({counted(each['commits'], 'commit')})" for each in hotspots
        )
    if pairs := report["co_change"]:
        yield "Change together: " + _few(" + ".join(each["files"]) for each in pairs)
    if skipped := report["skipped"]:
        yield "Skipped: " + _few(f"{each['what']} ({each['reason']})" for each in reversed(skipped))


def _few(items: Iterable[str], shown: int = 3) -> str:
    listed = list(items)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown} more" if len(listed) > shown else "")


def _fitness(rules: Table) -> str:
    if not rules["rules"]:
        return str(rules["note"])
    failed = [rule["id"] for rule in rules["rules"] if rule["status"] == "fail"]
    unchecked = [rule["id"] for rule in rules["rules"] if "note" in rule]
    parts = [f"{rules['passed']} of {rules['total_rules']} passed"]
    parts += [
        f"{label}: {_few(ids)}" for label, ids in (("failed", failed), ("not checked", unchecked)) if ids
    ]
    return "; ".join(parts)


def _items(check: Table, form: str) -> str:
    shown = ", ".join(form.format_map(item) for item in check["items"][:3])
    found = f"{check.get('count', len(check['items']))} found: {shown}" if shown else ""
    return "; ".join(filter(None, [found, check.get("note")])) or "none"


def _coverage(trend: Table) -> str:
    if trend["current"] is None:
        return str(trend["note"])
    change = (
        f"trend {trend['note']}"
        if trend["delta"] is None
        else f"{trend['delta']:+g} points since the baseline"
    )
    return f"{trend['current']:g}% of lines; {change}"
