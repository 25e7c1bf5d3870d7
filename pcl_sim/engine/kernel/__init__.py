"""The compiled walk: the law of `stepper`, written to be fast.

`run.advance` allocates nothing and keeps its whole state in a `layout.RunState`, so it can return at any step
and go on later: that is how it is interrupted, reports progress and gets more memory. `plan` and `tables`
are the Python that prepares its arrays and calls it.
"""
