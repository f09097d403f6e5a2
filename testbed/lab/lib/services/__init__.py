"""The lab's services by name, in the order in which they start."""
from .default import Cinder, Glance, Heat, Nova, Placement
from .infrastructure import MariaDB, Memcached, RabbitMQ
from .ironic import Ironic
from .keystone import Keystone
from .magnum import Magnum
from .mistral import Mistral
from .neutron import Neutron
from .neutron_plugins import L2GW, TaaS, VPNaaS
from .optional import Aodh, Barbican, Designate, Manila, Octavia, Swift
from .proxy import Proxy
from .sso import Sso
from .trove import Trove
from .zaqar import Zaqar

_default = [MariaDB, RabbitMQ, Memcached, Keystone, Placement, Neutron, Nova, Cinder, Glance, Heat]
_optional = [
    Octavia,
    Designate,
    Barbican,
    Swift,
    Aodh,
    Manila,
    Magnum,
    Trove,
    Mistral,
    Zaqar,
    Sso,
    Proxy,
    VPNaaS,
    TaaS,
    L2GW,
    Ironic,
]
SERVICES = {service.name: service for service in (cls() for cls in _default + _optional)}
DEFAULT, OPTIONAL = list(SERVICES)[:len(_default)], list(SERVICES)[len(_default):]
