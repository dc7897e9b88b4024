"""Running readers in a process of their own, so that no file can exhaust or crash this one.

One process serves all documents, because starting it takes longer than reading most of them.
"""

import atexit
import contextlib
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from importlib import import_module

from pathfinder.core.errors import Refusal
from pathfinder.documents.errors import Damaged, ReaderError, TooLarge
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.limits import MAX_MEMORY_BYTES, MAX_SECONDS

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_OUT_OF_MEMORY = f"reading it takes more than the limit of {MAX_MEMORY_BYTES / 1e9:g} GB of memory"
_lock = threading.Lock()
_workers: dict[int, "subprocess.Popen[bytes]"] = {}  # by the id of the process that started it


def extract(module: str, document: RawDocument) -> Extract:
    """Run a module's `extract` under the limits on memory and time, and return or raise what it does."""
    with _lock:
        worker = _worker()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((module, document, dict(os.environ)), worker.stdin)
            worker.stdin.flush()
            result: Extract | Exception = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            if stop_worker() == -signal.SIGALRM:
                raise TooLarge(f"reading it takes more than the limit of {MAX_SECONDS} seconds") from error
            raise Damaged(f"it is damaged, or {_OUT_OF_MEMORY}") from error
        except BaseException:
            stop_worker()  # its answer would be taken for that of the next document
            raise
    if isinstance(result, Exception):
        raise result
    return result


def _worker() -> "subprocess.Popen[bytes]":
    worker = _workers.get(os.getpid())
    if worker is None or worker.poll() is not None:
        command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", _START, *filter(None, sys.path)]
        pipe = subprocess.PIPE
        worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        _workers[os.getpid()] = worker
    return worker


@atexit.register
def stop_worker() -> int | None:
    """End the worker, if there is one, and return its exit code."""
    worker = _workers.pop(os.getpid(), None)
    if worker is None:
        return None
    with contextlib.suppress(OSError), worker:
        worker.kill()
    return worker.wait()


def serve() -> None:
    """Answer requests on stdin until it closes. This is the worker's main function."""
    requests = os.fdopen(0, "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the replies
    with contextlib.suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    while requests.peek():
        module, document, environment = pickle.load(requests)
        os.environ.clear()
        os.environ.update(environment)
        signal.alarm(MAX_SECONDS)
        result = _read(module, document)
        signal.alarm(0)
        pickle.dump(result, replies)
        replies.flush()


def _read(module: str, document: RawDocument) -> Extract | Exception:
    try:
        result: Extract = import_module(module).extract(document)
    except (ReaderError, Refusal, ImportError, RecursionError) as error:
        return error
    except MemoryError:
        return TooLarge(_OUT_OF_MEMORY)
    except Exception as error:  # on a damaged file, a parser can raise anything
        return Damaged(f"it is damaged ({type(error).__name__}: {str(error)[:100]})")
    return result
