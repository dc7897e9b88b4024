"""Research as earlier versions of Pathfinder left it."""

import json

ID = "research_20260105_093000_rye"
QUESTION = "호밀 sourdough는 냉장 발효가 더 좋은가?"
HOLES = {
    "question": QUESTION,
    "pending": [
        {"id": "hole_3", "type": "coverage", "question": "What about wheat?", "interest": "low"},
        {
            "id": "hole_8",
            "type": "verify",
            "question": "Really?",
            "target_claim": "claim_1",
            "interest": "high",
        },
    ],
    "explored": [{"id": "hole_1", "type": "explore", "question": "What does cold do?", "interest": "high"}],
    "next_id": 9,
    "iteration": 1,
}
SUMMARY = f"""# 연구: 호밀

## 질문
{QUESTION}

## Claims
| ID | Statement | Strength | Status | Evidence |
|---|---|---|---|---|
| claim_1 | Cold slows yeast | 0.4 | weak | 2 |
| claim_2 | Rye keeps | 0.1 | weak | 1 |

## Pending Holes
- hole_3 (low): wheat
- hole_8 (high): really

## 미탐색 영역
- 소금의 영향

---
iteration: 1 | claims: 2 | evidence: 2 | explored: 1
"""
CLAIM = """# Claim 1: Cold slows yeast

## Statement
Yeast works more slowly
in a cold dough.

단, 반죽이 얼지 않을 것

## Strength
0.4 (weak)

## Evidence
- ev_4: the handbook

## Rebuttals
- ev_5: a baker's diary
"""
EVIDENCE = """# Evidence 4

## Source
- URL: https://bread.example/cold
- Type: official_doc
- Authority: 0.9

## Summary
냉장하면 발효가 느려진다.

## Quotes
> Below five degrees the yeast all but stops.

> Acids go on forming for days.

## Related Claims
- claim_1: NEW
"""
PROMPT_ONLY = {
    "holes.json": json.dumps(HOLES, ensure_ascii=False, indent=1),
    "summary.md": SUMMARY,
    "claims/claim_1.md": CLAIM,
    "claims/claim_2.md": "# Claim 2: Rye keeps\n\n## Statement\nRye bread keeps for a week.\n\n"
    "## Evidence\n- ev_5: a baker's diary\n\n## Rebuttals\n(없음)\n",
    "evidence/ev_4.md": EVIDENCE,
    "evidence/ev_5.md": "# Evidence 5\n\n## Source\n- URL: https://diary.example/rye\n"
    "- Type: blog (read in part)\n- Authority: 0.5\n\n## Summary\nHer loaf rose overnight.\n\n"
    "## Quotes\n(없음)\n\n"
    "## Related Claims\n- claim_1: REBUTS\n- claim_2: NEW\n",
    "report.md": "# An earlier report\r\n",
    ".session_id": f"{ID}\n",
}
STATE = {
    "status": "running",
    "question": {
        "original": "Do tides affect wells?",
        "sub_questions": ["How far inland?", "In which rock?"],
    },
    "iteration": {"current": 7, "max": 30},
    "all_hypotheses": [
        {
            "id": "hyp_002",
            "statement": "Coastal wells rise with the tide.",
            "confidence": 0.85,
            "supporting_evidence": [
                {"source": "survey.example", "summary": "Levels lag by two hours."},
                {"source": "https://wells.example/tides", "summary": "Seen in twelve wells."},
            ],
            "contradicting_evidence": [{"source": "clay.example/notes", "summary": "Not in clay."}],
        },
        {"id": "moon", "statement": "The moon moves inland wells.", "supporting_evidence": ["hearsay"]},
    ],
}
STATE_FILES = {
    "state.json": json.dumps(STATE, indent=2),
    "working_memory.json": "{}",
    "findings.md": "# Findings\nWells rise.\n",
    "archival/iteration_001.json": "{}",
}


def put(folder, contents):
    """Writes the files; None leaves one out. Gives their bytes."""
    written = {
        name: data.encode() if isinstance(data, str) else data
        for name, data in contents.items()
        if data is not None
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in written.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return written


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
