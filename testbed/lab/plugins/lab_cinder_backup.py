"""cinder-backup for volumes that have no device. Like a real driver, it saves and restores their metadata."""

import io
from pathlib import Path
from typing import IO, Any

from cinder.cmd.backup import main  # noqa: F401 (first: it monkey-patches for eventlet)

# isort: split
from cinder import objects
from oslo_config import cfg

objects.register_all()  # the manager module needs them as it loads

from cinder.backup import driver, manager  # noqa: E402
from cinder.volume import volume_utils  # noqa: E402


def _saved(backup: objects.Backup) -> Path:
    return Path(cfg.CONF.state_path) / f"backup-{backup.id}.json"


class LabDriver(driver.BackupDriver):
    def backup(self, backup: objects.Backup, volume_file: IO[bytes], backup_metadata: bool = False) -> None:
        _saved(backup).write_text(self.get_metadata(backup.volume_id))

    def restore(self, backup: objects.Backup, volume_id: str, volume_file: IO[bytes]) -> None:
        self.put_metadata(volume_id, _saved(backup).read_text())

    def delete_backup(self, backup: objects.Backup) -> None:
        _saved(backup).unlink(missing_ok=True)


class LabManager(manager.BackupManager):
    def _attach_device(self, *args: object, **kwargs: object) -> dict[str, Any]:
        return {"device": {"path": io.BytesIO()}}

    def _detach_device(self, *args: object, **kwargs: object) -> None:
        pass


# The real one probes this machine's iSCSI, Fibre Channel and NVMe adapters as root.
volume_utils.brick_get_connector_properties = lambda *args, **kwargs: {}
