"""The process behind `sandbox.py`. A request and its answer are one line of JSON each."""

import json
import os
import resource
import select
import signal
import sys
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name

from resources.formats.contents import Problem, Unreadable

IDLE_SECONDS = 30


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # If whoever asked has died, this ends without a word.
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        name, arguments, seconds, memory = json.loads(line)
        # Imported before the fork, so that the next file of this kind finds it loaded.
        function = resolve_name(f"resources.formats.{name}")
        sys.stdout.buffer.write(_in_a_child(function, arguments, seconds, memory) + b"\n")
        sys.stdout.flush()


def _in_a_child(
    function: Callable[..., object], arguments: list[object], seconds: float, memory: int
) -> bytes:
    receiving, sending = os.pipe()
    if (child := os.fork()) == 0:
        try:
            _confine(seconds, memory)
            with os.fdopen(sending, "wb") as pipe:
                pipe.write(_answer(function, arguments))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(sending)
    with os.fdopen(receiving, "rb") as answers:
        answer = answers.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == 0:
        return answer
    # Libraries in C and Rust give up in these ways when memory runs out.
    causes = {-signal.SIGALRM: Problem.TOO_SLOW} | dict.fromkeys(
        (-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGKILL), Problem.TOO_BIG
    )
    return _line(causes.get(status, Problem.DAMAGED), None)


def _confine(seconds: float, memory: int) -> None:
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(silence, stream)
    # The signal's default action ends the process, even deep inside a library.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "darwin":
        threading.Thread(target=_watch_memory, args=[memory], daemon=True).start()
    else:
        with suppress(ValueError):  # The portal itself runs under a lower limit.
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def _watch_memory(most: int) -> None:
    """macOS enforces no limit on memory. It gives the peak in bytes."""
    while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss <= most:
        time.sleep(0.02)
    os.kill(os.getpid(), signal.SIGKILL)


def _answer(function: Callable[..., object], arguments: list[object]) -> bytes:
    try:
        return _line(None, function(*arguments))
    except Unreadable as error:
        return _line(error.problem, None)
    except MemoryError:
        return _line(Problem.TOO_BIG, None)
    except Exception:  # Each library has its own many ways to say so.
        return _line(Problem.DAMAGED, None)


def _line(problem: Problem | None, result: object) -> bytes:
    def plain(value: object) -> object:
        return b64encode(value).decode() if isinstance(value, bytes) else vars(value)

    return json.dumps([problem, result], default=plain).encode()


if __name__ == "__main__":
    main()
