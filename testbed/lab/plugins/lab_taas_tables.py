"""Creates TaaS's tables from its models, in the database at the given URL. Debian's package lacks the migrations."""
import sys

import sqlalchemy
from neutron_taas.db import taas_db


def main() -> None:
    engine = sqlalchemy.create_engine(sys.argv[1])
    for model in (taas_db.TapService, taas_db.TapFlow, taas_db.TapIdAssociation):
        model.__table__.create(engine, checkfirst=True)
