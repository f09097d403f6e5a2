"""Runs `openstack` and `heat` command lines in one process, because starting either takes seconds.

Each line of standard input is a command line as a JSON string, and each line of standard output is its result.
The first line of output lists the verbs that the installed clients have.
"""
import contextlib
import importlib.metadata
import io
import json
import logging
import os
import shlex
import sys
import time
import types

from heatclient import shell as heat_shell
from heatclient.common import event_utils
from heatclient.v1 import shell as heat_verbs
from openstackclient.shell import OpenStackShell

# `--wait` pauses for five seconds between its polls.
event_utils.time = types.SimpleNamespace(sleep=lambda _: time.sleep(1))

VERBS = [
    *(f"openstack {each.name.replace('_', ' ')}"
      for each in importlib.metadata.entry_points(group="openstack.orchestration.v1")),
    *(f"heat {name[3:].replace('_', '-')}" for name in dir(heat_verbs) if name.startswith("do_")),
]

out, err = io.StringIO(), io.StringIO()
url, token = os.environ.pop("HEAT_URL"), os.environ.pop("HEAT_TOKEN")
login = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OS_")}

with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
    openstack = OpenStackShell()
    # The orchestration plug-in ignores `orchestration_endpoint_override`, so this is how it reaches an unlisted API.
    openstack.run(["--os-auth-type=admin_token", f"--os-endpoint={url}", f"--os-token={token}", "stack", "list"])
logging.getLogger("heatclient.v1.shell").setLevel(logging.ERROR)


def run(program: str, *arguments: str) -> int:
    try:
        if program == "openstack":
            return openstack.run_subcommand(list(arguments))
        options = [f"--{name.lower().replace('_', '-')}={value}" for name, value in login.items()]
        heat_shell.main([*options, f"--heat-url={url}", *arguments])
        return 0
    except SystemExit as stop:
        return stop.code


print(json.dumps(VERBS), flush=True)
for line in sys.stdin:
    for stream in (out, err):
        stream.seek(0)
        stream.truncate()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run(*shlex.split(json.loads(line)))
    print(json.dumps({"code": code, "stdout": out.getvalue(), "stderr": err.getvalue()}), flush=True)
