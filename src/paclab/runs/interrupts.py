"""Holding Ctrl-C back until the work is in a state that can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from paclab.jit import is_compiling


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Within this block Ctrl-C only sets the event.

    A second Ctrl-C, or one during the long wait for the compiler, interrupts at once.
    """
    pressed = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield pressed
        return

    def note(*_: object) -> None:
        at_once = pressed.is_set() or is_compiling()
        pressed.set()
        if at_once:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)
