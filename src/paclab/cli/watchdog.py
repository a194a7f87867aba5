"""Ending a command that does not hear Ctrl-C.

Python hears a signal only between two instructions, so not in the compiler or in a long compiled
call, and it drops a `KeyboardInterrupt` that strikes a finaliser. Every file is whole or absent at
any moment, so it is safe to end such a command by force.
"""

import os
import signal
import socket
import sys
import threading
import time
from typing import Any

from paclab.files import discard_drafts
from paclab.runs import interrupts

INTERRUPTED = 130
GRACE_SECONDS = 0.6
"""Both by the clock and of CPU time, so that a busy machine or a slow disk cuts nothing short."""
POLL_SECONDS = 0.02
SHOW_CURSOR = "\x1b[?25h"

pressed = threading.Event()
_explained = threading.Event()


def start() -> None:
    """Watch for Ctrl-C for as long as this process lives."""
    ear, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())
    sys.unraisablehook = _pass_over_interrupts
    threading.Thread(target=_watch, args=(ear,), daemon=True).start()


def farewell(advice: object) -> str:
    """What an interrupted command says last."""
    _explained.set()
    return f"Stopped. {advice}".rstrip()


def _watch(ear: socket.socket) -> None:
    while signal.SIGINT not in ear.recv(1):
        pass
    pressed.set()
    cpu_deadline = time.process_time() + GRACE_SECONDS
    time.sleep(GRACE_SECONDS)
    while time.process_time() < cpu_deadline:
        time.sleep(POLL_SECONDS)
    if interrupts.unhurried.is_set():
        return
    try:
        discard_drafts()
        if not _explained.is_set():
            # A progress bar may still hold the line, the cursor and `sys.stderr`.
            opening = f"{SHOW_CURSOR}\n" if os.isatty(2) else ""
            os.write(2, os.fsencode(f"{opening}{farewell(' '.join(interrupts.advice))}\n"))
    finally:
        os._exit(INTERRUPTED)


def _pass_over_interrupts(unraisable: Any) -> None:
    if not (pressed.is_set() or issubclass(unraisable.exc_type, KeyboardInterrupt)):
        sys.__unraisablehook__(unraisable)
