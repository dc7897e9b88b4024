"""A small project, an honest research of it, and deep-work's state files."""

import subprocess

import yaml

TASK = "Add coupons to the cart total"
SESSION = "s-0a1b2c3d"
WORK_DIR = ".deep-work/20260301-101500-쿠폰"

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask>=3"]\n',
    "shop/__init__.py": "",
    "shop/cart.py": '''"""The cart."""

from decimal import Decimal

from shop.settings import TAX_RATE


def total(items) -> Decimal:
    # Prices are net.
    subtotal = sum(item.price for item in items)
    if not subtotal:
        return Decimal(0)
    return subtotal + tax(subtotal)


def tax(amount):
    return amount * TAX_RATE  # rounded by the caller
''',
    "shop/settings.py": '''from decimal import Decimal

TAX_RATE = Decimal("0.1")
CURRENCY = "EUR"
API_KEY = "'''
    + "sk-ant-"
    + """api03-Zx81kQp0Lm3Vb7Nc2Rt5Yw9H"
""",
    "shop/models.py": """from dataclasses import dataclass


@dataclass
class Item:
    name: str
    price: int
""",
    "shop/api.py": """import flask

from shop.cart import total

app = flask.Flask(__name__)


@app.post("/checkout")
def checkout():
    return {"due": total(flask.g.items)}
""",
    "tests/test_cart.py": "from shop import cart\n\n\ndef test_tax():\n    assert cart.tax(0) == 0\n",
}

SECTIONS = {
    "Executive Summary": "Coupons belong in the cart total.\nTax follows the subtotal.\nRounding is risky.",
    "Key Findings": """- [RF-001] Totals are computed once, in `shop/cart.py:13`.
- [RF-002] The tax rate is a constant (`shop/settings.py:3`).
- [RF-003] Nothing else calls `total`: only checkout does, at `shop/api.py:10`, beside cart.py.""",
    "Risk & Blockers": "- [ ] Rounding. Impact: high. Likelihood: low. Mitigation: test [RF-002].",
    "1. Architecture & Structure": """The API calls the cart.

```python
# shop/cart.py:8
def total(items) -> Decimal:
    ...
    return subtotal + tax(subtotal)
```

### Key Interfaces & Signatures

- [RA-001] `shop/cart.py:16` — `tax(amount)`""",
    "2. Relevant Patterns": "Small functions, as in `shop/cart.py:16-17`:\n\n```python\ndef tax(amount):\n"
    "    return amount * TAX_RATE\n```",
    "3. Data Layer": "`shop/models.py:5`\n```python\nclass Item:\n    name: str\n```",
    "4. API & Integration": '```python\n# shop/api.py:8-9\n@app.post("/checkout")\ndef checkout():\n```',
    "5. Shared Infrastructure": '```python\n# shop/settings.py:4\nCURRENCY = "EUR"\n```',
    "6. Dependencies & Risk Assessment": '```toml\n# pyproject.toml:3\ndependencies = ["flask>=3"]\n```',
    "Key Files": "| File | Role | Needs change |\n|---|---|---|\n| `shop/cart.py` | Totals | yes |",
    "Dependencies Map": "```\nshop/api.py -> shop/cart.py -> shop/settings.py\n```",
    "Constraints": "- Amounts stay Decimal.",
    "Testing Patterns": "pytest, plain assert, `tests/test_*.py`.\n\n```bash\npytest tests/\n```",
}
TEAM = {
    "architecture": ("1. Architecture & Structure", "3. Data Layer", "4. API & Integration"),
    "patterns": ("2. Relevant Patterns", "5. Shared Infrastructure", "Testing Patterns"),
    "risks": ("Risk & Blockers", "6. Dependencies & Risk Assessment", "Dependencies Map", "Constraints"),
}
SCORES = dict.fromkeys(("completeness", "accuracy", "relevance", "depth", "actionability"), 8)

NESTED = f"""---
session_id: {SESSION}
current_phase: research
task_description: "{TASK}"
work_dir: {WORK_DIR}
project_type: existing
team_mode: solo
iteration_count: 0
# a comment of the user's
model_routing:
  research: haiku
  plan: opus
phase_review:
  brainstorm:
    reviewed: true
their_key: "007"
research_complete: false
last_research_commit: ""
---

# Progress
- started
"""
FLAT = f"""---
schema_version: 2
session_id: {SESSION}
current_phase: research
task_description: "{TASK}"
work_dir: {WORK_DIR}
model_routing_json: "{{\\"research\\":\\"opus\\"}}"
phase_review_json: "{{\\"brainstorm\\":{{\\"reviewed\\":true}}}}"
skipped_phases: []
---
body
"""


def markdown(sections):
    return "".join(f"## {title}\n\n{body}\n\n" for title, body in sections.items() if body is not None)


def document(changes=None):
    return f"# Research: {TASK}\n\n" + markdown(SECTIONS | (changes or {}))


def part(area):
    finding = SECTIONS["Key Findings"].split("\n")[list(TEAM).index(area)]
    shared = {
        "Executive Summary": f"The {area} are understood.",
        "Key Findings": "- [RF-001]"
        + finding.partition("]")[2]
        + "\n- [RF-new] Items have a price, `shop/models.py:7`.",
        "Key Files": SECTIONS["Key Files"] + f"\n| `{area}.py` | New | yes |",
    }
    return markdown(shared | {title: SECTIONS[title].replace("[RF-002]", "[RF-001]") for title in TEAM[area]})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def git(folder, *arguments):
    return subprocess.run(
        ["git", *arguments], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


def header(path):
    return yaml.safe_load(path.read_text("utf-8").split("---\n")[1])
