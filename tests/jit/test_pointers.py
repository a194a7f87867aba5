"""Compiled loops that call a function by its address."""

import numpy as np
import pytest

from paclab.games.records import record
from paclab.jit import compiled
from paclab.jit.pointers import Signature, record_at, stack_record

COUNTER = record(total="i8", history=("i4", (4,)))
ADD = Signature(float, COUNTER, int)
call_add = ADD.call
counter_at, new_counter = record_at(COUNTER), stack_record(COUNTER)


@compiled
def add(counter, amount):
    counter.total += amount
    return counter.total / 2


def add_in_python(counters, amount):
    counters["total"] += amount
    return counters["total"][0] / 2


@compiled
def add_up(function, counter_address, count):
    half = 0.0
    for amount in range(1, count + 1):
        half = call_add(function, counter_at(counter_address), np.int8(amount))
    return half


def test_compiled_and_python_functions_serve_the_same_loop():
    callback = ADD.callback(add_in_python)
    for address in (ADD.address(add), callback.address):
        counters = np.zeros(1, COUNTER)
        assert add_up(address, counters.ctypes.data, 10) == 27.5
        assert counters["total"][0] == 55


@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt()])
def test_an_error_in_python_stops_the_loop_and_arrives_as_it_was(error):
    calls = []

    def fail(counters, amount):
        calls.append(amount)
        raise error

    callback, counters = ADD.callback(fail), np.zeros(1, COUNTER)
    with pytest.raises(type(error)) as caught:
        add_up(callback.address, counters.ctypes.data, 10)
    assert caught.value is error
    assert calls == [1]


def test_records_on_the_stack_are_apart():
    @compiled
    def difference(function):
        one, other = new_counter(), new_counter()
        one.total, other.total = 1, 2
        call_add(function, one, 40)
        return one.total - other.total

    assert difference(ADD.address(add)) == 39
