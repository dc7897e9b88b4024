"""A small report with one fault of each kind, and a scripted auditor for it."""

WADING = "Grey herons wade in shallow rivers, and stand still for up to 40 minutes."
DIET = "The heron eats mostly fish. It takes frogs in spring."


def write_report(project, site):
    wading = site.article("/wading", "Rivers are long.", WADING, title="Wading birds")
    diet = site.article("/diet", DIET, title="What herons eat")
    walled = site.serve("/walled", "Sign in", status=403)
    path = project / "my report.md"
    path.write_text(
        f"""# Herons

Herons wade in shallow rivers [1]. They stand still for up to 90 minutes [1]. Nobody knows why.

The guide says "herons never touch a frog in any season" [2]. They nest in trees [3]. They sleep at night [4].

| Bird | Food |
|---|---|
| Heron | Mostly fish [2] |

## References

1. {wading}
2. {diet}
3. {site.url("/gone")}
4. {walled}
5. {site.url("/never-cited")}
""",
        encoding="utf-8",
    )
    return path


def judge(step):
    """Contradicts the 90 minutes, and supports the rest with the best passage."""
    verdicts = []
    for item in step["items"]:
        source = item["sources"][0]
        quotes = [
            {"source": source, "quote": WADING if "wading" in source else "The heron eats mostly fish."}
        ]
        verdict = {"verdict": "supported"}
        if "90" in item["text"]:
            verdict = {"verdict": "contradicted", "reason": "The source says 40 minutes."}
        verdicts.append({"id": item["id"], "quotes": quotes, **verdict})
    return {"verdicts": verdicts}


def judge_all(call, session):
    """Does every step through the tools, and returns the texts that were handed out."""
    texts = []
    while (step := call("next", session=session))["action"] != "done":
        texts += [item["text"] for item in step["items"]]
        call("record", session=session, step=step["step"], **judge(step))
    return texts
