"""Killing a writer at a chosen step, with a real SIGKILL."""

import itertools
import os
import signal
import sys
import traceback
import warnings

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.chmod", "os.truncate"}


def in_child(work):
    """Fork, do `work` there, and give the child's process id."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child:
        return child
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def kill_at(step, work):
    """Do `work` in a child that is killed before its `step`th change to the disk. Return whether it was."""

    def doomed():
        changes = itertools.count()

        def watch(event, arguments):
            writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (writing or event in _CHANGES) and next(changes) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        work()

    status = os.waitpid(in_child(doomed), 0)[1]
    assert status in (0, signal.SIGKILL), "the writer failed by itself"
    return status == signal.SIGKILL
