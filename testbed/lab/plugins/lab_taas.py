"""TaaS's RPC driver, with an agent that mirrors nothing and reports a status a second later."""
from collections.abc import Callable

import eventlet
from neutron_lib import constants
from neutron_lib import context as contexts
from neutron_taas.services.taas import service_drivers
from neutron_taas.services.taas.service_drivers import taas_rpc


def reporting(kind: str, status: str) -> Callable[..., None]:
    def handle(agent: "LabAgent", _context: contexts.Context, message: dict, host: str) -> None:
        if host:  # real agents ignore a port that is not on their host
            set_status = getattr(agent.callbacks, f"set_{kind}_status")
            eventlet.spawn_after(1, set_status, contexts.get_admin_context(), {"id": message[kind]["id"]}, status)

    return handle


class LabAgent:
    create_tap_service = reporting("tap_service", constants.ACTIVE)
    delete_tap_service = reporting("tap_service", constants.INACTIVE)
    create_tap_flow = reporting("tap_flow", constants.ACTIVE)
    delete_tap_flow = reporting("tap_flow", constants.INACTIVE)

    def __init__(self, callbacks: taas_rpc.TaasCallbacks) -> None:
        self.callbacks = callbacks


class LabTaasDriver(taas_rpc.TaasRpcDriver):
    def __init__(self, service_plugin: object) -> None:
        service_drivers.TaasBaseDriver.__init__(self, service_plugin)
        self.agent_rpc = LabAgent(taas_rpc.TaasCallbacks(self, service_plugin))
