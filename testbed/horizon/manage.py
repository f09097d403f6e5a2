"""Django's manage.py for a Horizon that is unpacked in HORIZON_ROOT, and finds Heat's API at HEAT_API_URL."""
import os
import site
import sys
from typing import Any

from keystoneauth1.access.service_catalog import ServiceCatalogV3

read_catalog = ServiceCatalogV3.from_token


def read_changed_catalog(body: dict[str, Any]) -> ServiceCatalogV3:
    """Horizon has no setting for an endpoint, and the lab's catalog must keep pointing at the real Heat."""
    token = body["token"]
    for service in token.get("catalog", []):
        if service["type"] == "orchestration":
            for endpoint in service["endpoints"]:
                endpoint["url"] = f"{os.environ['HEAT_API_URL']}/v1/{token['project']['id']}"
    return read_catalog(body)


def main() -> None:
    site.addsitedir(f"{os.environ['HORIZON_ROOT']}/usr/lib/python3/dist-packages")
    os.environ["DJANGO_SETTINGS_MODULE"] = "openstack_dashboard.settings"
    ServiceCatalogV3.from_token = staticmethod(read_changed_catalog)
    from django.core.management import execute_from_command_line
    execute_from_command_line(sys.argv)


main()
