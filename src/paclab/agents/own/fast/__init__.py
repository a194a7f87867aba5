"""`@paclab.fast`: everyday Python, typed here and compiled by Numba's back end.

Numba's own front end refuses most of what bots are written in: `key=lambda`, generators, None,
mutual recursion. So this package follows a function's bytecode, and that of all it calls, the
view's methods included. From the bottom up:

- `kinds`: what is known of a value before it runs. Each value is a few 64-bit words.
- `library/`: lists, dicts, `min`, `sorted`, `math` and the rest, in plain Python.
- `constants`: globals, settings and the maze's tables, laid out as words.
- `emitter`, `heap`, `arithmetic`, `operations`, `calls`, `iteration`, `translator`: one class,
  each part built on the one before. `interpreter` and `steps` drive it through one function.
- `llvm`: its instructions, handed to Numba as one intrinsic. `program` ties it all together.

Calls are merged into their callers, except recursive ones. The translation is repeated until no
kind widens any more.

Compiled code raises nothing. Wherever Python would, or would do what 64 bits cannot, it *gives up*,
and that one answer is worked out again by the plain function. So errors and results are Python's.
"""
