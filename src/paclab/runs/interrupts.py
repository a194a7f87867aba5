"""Ctrl-C: holding it back until the work can be saved, and saying how to go on."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

advice: list[str] = []
"""How to go on with the work that is in hand."""
unhurried = threading.Event()
"""Set by work that must end in its own time after Ctrl-C, which the command line then allows."""


@contextmanager
def advising(text: str) -> Iterator[None]:
    """Tell this to whoever stops the block with Ctrl-C, or whose disk fails in it."""
    advice.append(text)
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(text) from None
    except OSError as error:
        error.add_note(text)
        raise
    finally:
        advice.remove(text)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Within this block Ctrl-C only sets the event. Leave the block soon, and then save the work.

    A second Ctrl-C, or one during the long wait for the compiler, interrupts at once.
    """
    from paclab.jit import is_compiling  # the command line imports this module before Numba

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
    if pressed.is_set():
        unhurried.set()
