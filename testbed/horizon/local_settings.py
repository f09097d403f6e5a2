"""Horizon's settings for one process on loopback."""
import os

DEBUG = False
SECRET_KEY = os.urandom(32).hex()
ALLOWED_HOSTS = ["127.0.0.1"]
OPENSTACK_KEYSTONE_URL = os.environ.get("OS_AUTH_URL", "")
STATIC_ROOT = f"{os.environ['HORIZON_ROOT']}/static"
AVAILABLE_THEMES = [("default", "Default", "themes/default")]
COMPRESS_OFFLINE = True
# Sessions are kept here, and with Django's default of 300 entries they get pushed out.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100000}}}
