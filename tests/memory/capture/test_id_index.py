"""The index of the ids that the logs hold."""

import json

import pytest

from pathfinder.memory.capture.id_index import IdIndex


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize(("logged", "other"), [("toolu_1", "toolu_10"), ('a"1', 'a"2'), ("호출1", "호출2")])
def test_an_id_is_known_however_its_json_spells_it(tmp_path, logged, other, ensure_ascii):
    log = tmp_path / "observations.jsonl"
    log.write_text(
        json.dumps({"tool_use_id": logged}, ensure_ascii=ensure_ascii) + "\n{torn", encoding="utf-8"
    )
    index = IdIndex(str(tmp_path / "cache"))
    index.catch_up([str(log)])
    assert index.unseen([{"tool_use_id": logged}, {"tool_use_id": other}]) == [{"tool_use_id": other}]
