"""Files on a machine."""

import stat

from pathfinder.branches.machines.machine import Machine


def test_a_written_file_is_private_even_when_it_replaces_a_public_one(tmp_path):
    script = tmp_path / "start.sh"
    script.write_text("old")
    script.chmod(0o644)
    Machine().write(str(script), "export KEY=made-up")
    assert script.read_text() == "export KEY=made-up"
    assert stat.S_IMODE(script.stat().st_mode) == 0o600
