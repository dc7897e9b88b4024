import os
import sys

from pathfinder.core import lock, process


def test_input_output_and_exit_code_are_passed(tmp_path):
    result = process.run(["sh", "-c", "cat; pwd >&2; exit 3"], stdin=b"\xff!", cwd=tmp_path, timeout=60)
    assert (result.code, result.stdout, result.timed_out) == (3, b"\xff!", False)
    assert os.path.samefile(result.error_output.strip(), tmp_path)


def test_a_missing_program_is_reported_and_not_raised(tmp_path):
    result = process.run([tmp_path / "absent"], timeout=60)
    assert (result.code, result.start_error) == (process.NOT_STARTED, "No such file or directory")


def test_a_timeout_also_ends_what_the_program_started(tmp_path):
    hold = (
        "import fcntl, os, time; fcntl.flock(os.open('.', 0), 2); print('held', flush=True); time.sleep(99)"
    )
    result = process.run(["sh", "-c", '"$0" -c "$1" & wait', sys.executable, hold], cwd=tmp_path, timeout=3)
    assert (result.code, result.timed_out, result.output) == (process.TIMED_OUT, True, "held\n")
    with lock.locked(tmp_path, timeout=20):
        pass


def test_a_child_left_running_does_not_hold_up_the_result():
    result = process.run(["sh", "-c", "sleep 99 & echo $!"], timeout=60)
    os.kill(int(result.output), 9)
    assert (result.code, result.timed_out) == (0, False)
