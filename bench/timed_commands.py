"""Runs each argument as a command of one `openstack` process, and prints a JSON list of the seconds that each took."""

import contextlib
import io
import json
import shlex
import sys
import time

from openstackclient.shell import OpenStackShell

seconds = []
with contextlib.redirect_stdout(io.StringIO()):
    shell = OpenStackShell()
    for index, command in enumerate(sys.argv[1:]):
        run = shell.run_subcommand if index else shell.run
        began = time.perf_counter()
        if run(shlex.split(command)):
            sys.exit(f"failed: openstack {command}")
        seconds.append(time.perf_counter() - began)
print(json.dumps(seconds))
