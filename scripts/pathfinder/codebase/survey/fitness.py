"""Running the rules of `fitness.json`, and keeping count of what was and was not checked."""

from collections import Counter
from pathlib import Path

from pathfinder.codebase.project import Project, json_object
from pathfinder.codebase.survey import rules
from pathfinder.codebase.survey.results import CheckStatus, not_checked
from pathfinder.core import files
from pathfinder.core.errors import Refusal, explain
from pathfinder.languages.manifests import Table, table_at

FILE = ".deep-review/fitness.json"
MAX_VIOLATIONS = 200

_TYPE_NAMES = {int: "a number", str: "text", list: "a list"}


def unchecked(reason: str, status: CheckStatus = CheckStatus.NOT_CHECKED) -> Table:
    """Return the fitness result for when no rule was run, with every count at zero."""
    counts = ("total_rules", "passed", "failed", "not_applicable", "required_missing")
    lists: Table = {name: [] for name in ("violations", "validation_errors", "skipped_rules", "rules")}
    return not_checked(reason, status) | {"yaml_exists": False} | dict.fromkeys(counts, 0) | lists


def check(project: Project, rules_file: Path | None = None) -> Table:
    """Run the project's fitness rules, or those in `rules_file`, and report on each."""
    if not rules_file and not ((project.root / FILE).exists() or (project.root / FILE).is_symlink()):
        return unchecked(f"there is no {FILE}", CheckStatus.NOT_APPLICABLE)
    try:
        if rules_file:
            data = json_object(files.read_text(rules_file), str(rules_file))
        else:
            data = project.unlisted_json(FILE)
    except (Refusal, OSError) as error:
        return unchecked(" ".join(explain(error)), CheckStatus.ERROR) | {"validation_errors": explain(error)}
    if data.get("version") != 1 or data["version"] is True or not isinstance(data.get("rules"), list):
        problem = f'{rules_file or FILE} needs "version": 1 and a list of "rules".'
        return unchecked(problem, CheckStatus.ERROR) | {"yaml_exists": True, "validation_errors": [problem]}
    return _run_rules(project, data["rules"])


def _run_rules(project: Project, listed: list[object]) -> Table:
    results: list[Table] = []
    violations, skipped = [], []
    for number, entry in enumerate(listed, 1):
        rule = table_at(entry)
        result = {"id": str(rule.get("id") or f"#{number}"), "severity": str(rule.get("severity")).lower()}
        try:
            rule_violations = list(
                _validate_rule(rule, {entry["id"] for entry in results}).run(project, rule)
            )
        except Refusal as refusal:
            skipped.append({"rule": result["id"], "errors": refusal.problems})
            results.append(result | not_checked("; ".join(refusal.problems), CheckStatus.ERROR))
        except rules.NothingToCheck as reason:
            results.append(result | not_checked(str(reason), CheckStatus.NOT_APPLICABLE))
        except rules.CannotCheck as reason:
            results.append(result | not_checked(str(reason)))
        except TimeoutError:
            reason_text = "its pattern took too long; simplify it or narrow `include`"
            skipped.append({"rule": result["id"], "errors": [reason_text]})
            results.append(result | not_checked(reason_text, CheckStatus.TIMEOUT))
        else:
            results.append(
                {
                    **result,
                    "status": "fail" if rule_violations else "pass",
                    "violations": len(rule_violations),
                }
            )
            origin = {"rule": result["id"], "severity": result["severity"]}
            violations += [violation | origin for violation in rule_violations[:MAX_VIOLATIONS]]
    counts = Counter(result["status"] for result in results)
    return _overall_status(results) | {
        "yaml_exists": True,
        "total_rules": len(results),
        "passed": counts["pass"],
        "failed": counts["fail"],
        "not_applicable": counts["not_applicable"] + counts["not_checked"],
        "required_missing": sum(entry["status"] != "fail" for entry in unmet(results)),
        "violations": violations,
        "validation_errors": [],
        "skipped_rules": skipped,
        "rules": results,
    }


def unmet(results: list[Table]) -> list[Table]:
    """List the required rules that failed or could not be checked."""
    required = (result for result in results if result["severity"] == "required")
    return [result for result in required if result["status"] not in ("pass", CheckStatus.NOT_APPLICABLE)]


def _overall_status(results: list[Table]) -> Table:
    statuses = {result["status"] for result in results}
    if "fail" in statuses:
        is_required = any(result["status"] == "fail" for result in unmet(results))
        return {"status": "required_fail" if is_required else "advisory"}
    if "pass" in statuses and statuses <= {"pass", "not_applicable"}:
        return {"status": "pass"}
    return not_checked("some rules could not run" if "pass" in statuses else "no rule could run")


def _validate_rule(rule: Table, earlier_ids: set[str]) -> rules.RuleCheck:
    """Return the check that a rule asks for, or refuse with everything that is wrong with the rule."""
    problems = [f'"{key}" is missing' for key in ("id", "type", "severity") if not rule.get(key)]
    if str(rule.get("id")) in earlier_ids:
        problems.append("an earlier rule has the same id")
    checks = rules.CHECKS.get(str(rule.get("type")), {})
    rule_check = next(iter(checks.values())) if "" in checks else checks.get(str(rule.get("check")))
    if rule.get("type") and not checks:
        problems.append(f'"type" must be one of {", ".join(rules.CHECKS)}')
    elif checks and not rule_check:
        problems.append(f'"check" must be {" or ".join(checks)}')
    optional = {key: (str, list) for key in ("include", "exclude") if rule.get(key) is not None}
    needed = rule_check.needs if rule_check else {}
    for key, types in {**needed, **optional}.items():
        if not isinstance(rule.get(key), types):
            problems.append(f'"{key}" must be {_TYPE_NAMES[types[0]]}')
    if problems or not rule_check:
        raise Refusal(*problems)
    return rule_check
