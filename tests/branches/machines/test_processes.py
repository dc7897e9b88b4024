"""Both ways of listing processes: /proc, and `ps` with `lsof` as on macOS."""

import os
import subprocess
import time

import pytest

from pathfinder.branches.machines import processes
from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.machines.processes import Process
from tests.branches.probes import need


@pytest.mark.parametrize("system", [os.uname().sysname, "Darwin"])
def test_a_process_is_listed_with_its_parent_start_and_folder_until_it_ends(system, tmp_path):
    need("ps")
    need("lsof")
    machine = Machine()
    machine.login = machine.login._replace(system=system)
    (folder := tmp_path.resolve() / "a (b)").mkdir()
    began = time.time()
    with subprocess.Popen(["cat", "-u"], cwd=folder, stdin=subprocess.PIPE) as child:
        listed = processes.list_processes(machine)[child.pid]
        assert (listed.parent, listed.argv) == (os.getpid(), ["cat", "-u"])
        assert began - 3 < listed.started < time.time() + 3
        assert processes.working_in(machine, str(folder)) == {child.pid}
        child.kill()
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        assert child.pid not in processes.list_processes(machine)


@pytest.mark.parametrize(
    ("line", "is_idle"),
    [
        ("-zsh", True),
        ("/bin/bash --init-file prompt.sh -i", True),
        ("bash train.sh", False),
        ("sh -lc make", False),
        ("python", False),
    ],
)
def test_only_a_shell_with_nothing_to_run_is_idle(line, is_idle):
    process = Process(2, 1, 0, is_computing=False, argv=line.split())
    assert process.is_idle_shell == is_idle
    assert not process._replace(is_computing=True).is_idle_shell
