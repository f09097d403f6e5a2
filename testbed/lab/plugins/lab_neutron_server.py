"""Stock neutron-server, except in how it loads related rows.

SQLAlchemy 1.4 builds each "subquery" load anew, which is half of all that Zed's Neutron
computes. A "selectin" load gives the same rows.
"""
from neutron.cmd.eventlet.server import main  # noqa: F401 (first: it monkey-patches for eventlet)
from sqlalchemy.orm import RelationshipProperty, strategies

RelationshipProperty.strategy_for(lazy="subquery")(strategies.SelectInLoader)
