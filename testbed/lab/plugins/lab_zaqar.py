"""Builds Zaqar's API. Its own WSGI module asks Redis for its version on import, so this waits for Redis."""
import time
from collections.abc import Callable
from pathlib import Path

# Debian's package leaves out the Redis store's Lua scripts. This stands in for the one that posting needs: it appends
# ids to a queue's sorted set. KEYS are that set and its counter, and ARGV is the number of ids and then the ids.
SCRIPTS = {"index_messages": """
for i = 2, #ARGV do
    redis.call('ZADD', KEYS[1], redis.call('INCR', KEYS[2]), ARGV[i])
end
"""}


def application() -> Callable:
    while not Path("run/zaqar.sock").exists():
        time.sleep(0.1)
    from zaqar.storage.redis import scripting
    scripting._read_script = SCRIPTS.__getitem__
    from zaqar.transport.wsgi.app import app
    return app
