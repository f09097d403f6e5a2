"""A Magnum driver that builds nothing. Each operation ends at the conductor's next periodic task.

The label `lab_max_nodes` makes a node group fail if it has more nodes than that.
"""
from magnum.common import clients
from magnum.common.context import RequestContext
from magnum.conductor.handlers.common import cert_manager
from magnum.drivers.common import driver
from magnum.objects import Cluster


class Driver(driver.Driver):
    provides = [{"server_type": "vm", "os": "lab", "coe": "kubernetes"}]

    def create_cluster(self, context: RequestContext, cluster: Cluster, cluster_create_timeout: int) -> None:
        cluster.stack_id = cluster.uuid

    def accept(self, *args: object, **kwargs: object) -> None:
        """The conductor records the request, and `update_cluster_status` completes it."""

    update_cluster = resize_cluster = upgrade_cluster = delete_cluster = accept
    create_nodegroup = update_nodegroup = delete_nodegroup = accept
    create_federation = update_federation = delete_federation = accept

    def update_cluster_status(self, context: RequestContext, cluster: Cluster, use_admin_ctx: bool = False) -> None:
        action = cluster.status.removesuffix("_IN_PROGRESS")
        if action == "DELETE":
            self.delete_credentials(context, cluster)
        elif not cluster.stack_id:
            return  # the conductor is still making its certificates
        failed = False
        for number, group in enumerate(cluster.nodegroups):
            too_large = action != "DELETE" and group.node_count > int(cluster.labels.get("lab_max_nodes", 250))
            group.status = f"{action}_{'FAILED' if too_large else 'COMPLETE'}"
            group.status_reason = "No valid host was found." if too_large else None
            group.node_addresses = [f"10.250.{number}.{node + 1}" for node in range(group.node_count)]
            group.save()
            failed |= too_large
        cluster.status = f"{action}_{'FAILED' if failed else 'COMPLETE'}"
        cluster.status_reason = "A node group failed." if failed else None
        cluster.api_address, cluster.coe_version = "https://10.250.0.1:6443", "v1.23.3"
        cluster.save()

    def delete_credentials(self, context: RequestContext, cluster: Cluster) -> None:
        if cluster.trustee_user_id:
            clients.OpenStackClients(context).keystone().delete_trustee(cluster.trustee_user_id)  # with its trust
        cert_manager.delete_certificates_from_cluster(cluster, context=context)
