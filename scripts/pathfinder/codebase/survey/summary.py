"""A survey in a few lines, for a person or a model's prompt."""

from collections.abc import Iterable, Iterator

from pathfinder.core.strings import clip, counted, one_line
from pathfinder.languages.manifests import Table

_MAX_LINE_LENGTH = 400


def summary(report: Table) -> list[str]:
    """Describe a survey's report in short lines, one for each part."""
    return [clip(one_line(line), _MAX_LINE_LENGTH) for line in _lines(report)]


def _lines(report: Table) -> Iterator[str]:
    packages, drift = report["packages"], report["health"]["drift"]
    if len(packages) == 1:
        detail = f"{report['confidence']} confidence: {'; '.join(packages[0]['evidence'])}"
    else:
        detail = _first_few((f"{each['path']}: {each['topology']}" for each in packages), 8)
    yield f"Topology: {report['topology']} ({detail})"
    yield f"Fitness rules: {_describe_fitness(report['health']['fitness'])}"
    if report["proposals"]:
        yield "fitness.json proposal available, not applied: " + _first_few(
            rule["id"] for rule in report["proposals"]
        )
    if issues := report["unresolved_required_issues"]:
        yield "Unresolved required issues: " + _first_few(
            f"{each['id']} ({each['detail']})" for each in issues
        )
    if cycles := report["cycles"]:
        yield f"Import cycles: {len(cycles)}, such as {' -> '.join(min(cycles, key=len))} and back"
    if languages := report["not_checked"]:
        yield f"Not checked: definitions, imports and test frameworks in {', '.join(languages)}"
    yield f"Dead exports: {_describe_issues(drift['dead_exports'], '{file}:{name}')}"
    yield f"Stale config: {_describe_issues(drift['stale_config'], '{file} {field} {value}')}"
    yield f"Vulnerabilities: {_describe_issues(drift['dependency_vuln'], '{name} ({severity})')}"
    yield f"Coverage: {_describe_coverage(drift['coverage_trend'])}"
    for tests in report["tests"]:
        traits = (" or ".join(tests[key]) for key in ("frameworks", "assertions", "naming", "locations"))
        yield f"Tests in {tests['language']} (like {tests['example']}): {'; '.join(filter(None, traits))}"
    if hotspots := report["hotspots"]:
        yield "Changed most: " + _first_few(
            f"{each['file']} ({counted(each['commits'], 'commit')})" for each in hotspots
        )
    if pairs := report["co_change"]:
        yield "Change together: " + _first_few(" + ".join(each["files"]) for each in pairs)
    if skipped := report["skipped"]:
        yield "Skipped: " + _first_few(f"{each['what']} ({each['reason']})" for each in reversed(skipped))


def _first_few(items: Iterable[str], shown: int = 3) -> str:
    listed = list(items)
    text = ", ".join(listed[:shown])
    if len(listed) > shown:
        text += f" and {len(listed) - shown} more"
    return text


def _describe_fitness(rules: Table) -> str:
    if not rules["rules"]:
        return str(rules["note"])
    failed = [rule["id"] for rule in rules["rules"] if rule["status"] == "fail"]
    unchecked = [rule["id"] for rule in rules["rules"] if "note" in rule]
    parts = [f"{rules['passed']} of {rules['total_rules']} passed"]
    if failed:
        parts.append(f"failed: {_first_few(failed)}")
    if unchecked:
        parts.append(f"not checked: {_first_few(unchecked)}")
    return "; ".join(parts)


def _describe_issues(check: Table, form: str) -> str:
    shown = ", ".join(form.format_map(item) for item in check["items"][:3])
    examples = f"{check.get('count', len(check['items']))} found: {shown}" if shown else ""
    if check["status"] == "pass" and "note" in check:
        return f"{check['note']}; 0 found in the rest"
    return "; ".join(filter(None, [examples, check.get("note")])) or "none"


def _describe_coverage(trend: Table) -> str:
    if trend["current"] is None:
        return str(trend["note"])
    current = f"{trend['current']:g}% of lines"
    if trend["delta"] is None:
        return f"{current}; trend {trend['note']}"
    return f"{current}; {trend['delta']:+g} points since the baseline"
