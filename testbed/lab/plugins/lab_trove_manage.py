"""trove-manage, which calls a function that Python 3.11 has removed."""
import inspect

from trove.cmd.manage import main  # noqa: F401

inspect.getargspec = inspect.getfullargspec
