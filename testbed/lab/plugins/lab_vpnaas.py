"""VPNaaS's reference driver, with an agent that starts no tunnel and reports a status a second later."""
import eventlet
from neutron_lib import constants
from neutron_lib import context as contexts
from neutron_lib.db import api as db_api
from neutron_vpnaas.db.vpn.vpn_db import VPNPluginDb
from neutron_vpnaas.services.vpn.service_drivers import base_ipsec

# This release reads outside a transaction. Each read keeps a database connection until the garbage collector runs, and
# a burst of them empties the pool and stalls all of Neutron.
for name in ("ikepolicy", "ikepolicies", "ipsecpolicy", "ipsecpolicies", "vpnservice", "vpnservices",
             "ipsec_site_connection", "ipsec_site_connections"):
    setattr(VPNPluginDb, f"get_{name}", db_api.CONTEXT_READER(getattr(VPNPluginDb, f"get_{name}")))


def report(is_up: bool) -> dict[str, object]:
    return {"status": constants.ACTIVE if is_up else constants.DOWN, "updated_pending_status": True}


class LabVpnDriver(base_ipsec.BaseIPsecVPNDriver):
    def create_rpc_conn(self) -> None:
        self.agent_rpc = self

    def vpnservice_updated(self, _context: contexts.Context, router_id: str) -> None:
        eventlet.spawn_after(1, self.report_router, router_id)

    def report_router(self, router_id: str) -> None:
        admin, plugin = contexts.get_admin_context(), self.service_plugin
        for service in plugin.get_vpnservices(admin, {"router_id": [router_id]}):
            connections = plugin.get_ipsec_site_connections(admin, {"vpnservice_id": [service["id"]]})
            if not connections:
                continue  # a real agent is not told of such a service, which stays PENDING_CREATE
            is_up = service["admin_state_up"]
            plugin.update_status_by_agent(admin, [{"id": service["id"], **report(is_up), "ipsec_site_connections": {
                each["id"]: report(is_up and each["admin_state_up"]) for each in connections}}])
