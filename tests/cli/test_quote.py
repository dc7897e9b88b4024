"""`pathfinder quote` checks quotations against one source."""


def test_the_quote_verb(cli, project, site):
    (project / "노트 #1.md").write_text("# WAL\n\nThere is one writer at a time.\n", encoding="utf-8")
    asked = "one writer at a time\r\n\r\nThere is two writers at a time\r\n".encode("utf-16")
    found, missed = cli("quote", "노트 #1.md", "--json", stdin=asked).json["quotes"]
    assert (found["quote"], found["found"], found["line"]) == ("one writer at a time", True, 3)
    assert (missed["found"], missed["nearest"]) == (False, "There is one writer at a time.")
    assert "1 of 1 found" in cli("quote", site.article("/a", "It is fast."), stdin="it is fast").out
    for source, stdin in (("missing.md", "x"), ("노트 #1.md", ""), ("file:///etc/hostname", "x")):
        assert cli("quote", source, stdin=stdin).code == 1
