"""One module per command, each with a function `command` whose docstring is its help.

``long_run.py`` is ``pcl long-run``. Heavy imports go inside the function, so that help is quick.
"""
