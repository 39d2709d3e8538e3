"""Settings come from the environment; docs/settings.md lists them."""

import logging
import os
import re
import socket
from collections.abc import Callable
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP
from jinja2 import ChainableUndefined
from tzlocal import get_localzone_name

from portal.core.home import DEMO_MARK, home_folder, kept_secret, private_folder
from portal.core.storage_url import bucket_options, shared_folder

HOME = home_folder()
DEMO = (HOME / DEMO_MARK).exists()

env = environ.Env()
# The demo lets anyone in as an admin, so it must never reach a real portal's servers or share its secret.
env.ENVIRON = {name: value for name, value in os.environ.items() if value and not DEMO}


def _read[Value](name: str, default: str, parse: Callable[[str], Value], example: str) -> Value:
    try:
        return parse(env.str(name, default).strip())
    except ValueError, LookupError, OSError:
        raise ImproperlyConfigured(f"{name} must look like {example}.") from None


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(text)
    return int(text)


def _count(name: str, default: int) -> int:
    return _read(name, str(default), _whole_number, "8: a whole number")


def _zone(name: str) -> str:
    return ZoneInfo(name or get_localzone_name() or "UTC").key


def _addresses(text: str) -> list[str]:
    return [str(ip_address(each)) for each in text.replace(",", " ").split()]


def _smtp_options(text: str) -> dict[str, Any]:
    if not text:
        return {}
    url = urlsplit(text)
    if url.scheme not in ("smtp", "smtp+tls", "smtp+ssl") or not url.hostname or url.query:
        raise ValueError(text)
    return {
        "host": url.hostname,
        "port": url.port,
        "username": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "use_tls": url.scheme == "smtp+tls",
        "use_ssl": url.scheme == "smtp+ssl",
        "timeout": 20,
    }


_package = Path(__file__).resolve().parent
# A wheel carries templates, static files and translations inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

# Address and security

DEBUG = env.bool("STUDYSHELF_DEBUG", False)
SECRET_KEY = env.str("STUDYSHELF_SECRET_KEY", "") or kept_secret(HOME / "secret-key")
PUBLIC_URL = env.str("STUDYSHELF_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("STUDYSHELF_URL must look like https://shelf.example.edu, without a path.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "portal.core.web.errors.stale_form"
# An https address means a proxy in front, which says who the visitor is and how they came.
_https = _public.scheme == "https"
ASSUMES_LOCAL_PROXY = _https and "STUDYSHELF_PROXIES" not in env.ENVIRON
TRUSTED_PROXIES = _read(
    "STUDYSHELF_PROXIES", "127.0.0.1,::1" if _https else "", _addresses, "10.0.0.1,10.0.0.2"
)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
# Browsers share cookies between the ports of one host, where the demo and a real portal may both run.
SESSION_COOKIE_NAME = "studyshelf-demo" if DEMO else "studyshelf"
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

# Apps

INSTALLED_APPS = [
    "portal",
    "recommender",
    "search",
    "resources",
    "accounts",
    "portal.core",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "portal.core.web.proxies.ProxyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "resources.web.files.receiving.UploadMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "portal.core.web.errors.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
WEB_PROCESSES = _count("STUDYSHELF_WEB_PROCESSES", 0)

# Storage

PROCESS_NAME = f"studyshelf #{os.getpid()} on {socket.gethostname()}"  # as PostgreSQL lists it
DATABASES = {"default": env.db("DATABASE_URL", "sqlite://")}
if "DATABASE_URL" not in env.ENVIRON:
    DATABASES["default"]["NAME"] = HOME / "studyshelf.sqlite3"
if DATABASES["default"].get("ENGINE") == "django.db.backends.sqlite3":
    DATABASES["default"].update(ENGINE="portal.core.sqlite", CONN_MAX_AGE=None)
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864",
    }
elif DATABASES["default"].get("ENGINE") == "django.db.backends.postgresql":
    DATABASES["default"]["ENGINE"] = "portal.core.postgres"
else:
    raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:password@host/database.")

REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL and not REDIS_URL.startswith(("redis://", "rediss://")):
    raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")
# Portals that share a Redis must not read each other's cached answers, or take each other's nudges.
REDIS_PREFIX = sha256(f"{SECRET_KEY} {DATABASES['default']['NAME']}".encode()).hexdigest()[:12]
BROKER_FILE = HOME / "broker.sqlite3"
BROKER_URL = REDIS_URL  # without one, the broker is that file
CACHES = {
    "default": {
        "BACKEND": "portal.core.cache.Cache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": REDIS_PREFIX,
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 1},
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}}
}

_storage = env.str("STORAGE_URL", "")
SHARED_FOLDER = shared_folder(_storage)
BUCKET = bucket_options(_storage) if _storage and not SHARED_FOLDER else None
MEDIA_ROOT = private_folder(SHARED_FOLDER or HOME, "files", named_by="STORAGE_URL")
STORAGES = {
    "default": {"BACKEND": "portal.core.bucket.Bucket", "OPTIONS": BUCKET}
    if BUCKET
    else {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# On the same disk as the files, so that a finished upload is moved rather than copied.
FILE_UPLOAD_TEMP_DIR = private_folder(SHARED_FOLDER or HOME, "incoming", named_by="STORAGE_URL")
LARGEST_FILE = _count("STUDYSHELF_LARGEST_FILE_MB", 4096) * 2**20
UPLOAD_QUOTA = _count("STUDYSHELF_QUOTA_MB", 51200) * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20

# Accounts

AUTH_USER_MODEL = "accounts.User"
SESSION_ENGINE = "accounts.web.sessions"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "accounts.web.authentication.PasswordBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
# A campus shares a few addresses, so one person's mistakes must not lock out the others.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"

OIDC_ISSUER = env.str("OIDC_ISSUER", "").rstrip("/")
OIDC_USERNAME_CLAIM = env.str("OIDC_USERNAME_CLAIM", "")
OIDC_GROUPS_CLAIM = env.str("OIDC_GROUPS_CLAIM", "groups")
OIDC_ROLES = [
    pair.strip().rpartition("=")[::2] for pair in env.str("OIDC_ROLES", "").split(";") if pair.strip()
]
OIDC_CREATES_ACCOUNTS = env.bool("OIDC_CREATES_ACCOUNTS", True)
if not all(group and role for group, role in OIDC_ROLES):
    raise ImproperlyConfigured("OIDC_ROLES must look like it-staff=admin;faculty=teacher.")
if OIDC_ISSUER:
    # allauth checks no signature on a token that it has fetched itself. OpenID Connect allows that only over TLS.
    if not re.match(r"https://|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", OIDC_ISSUER):
        raise ImproperlyConfigured("OIDC_ISSUER must start with https://.")
    _method, _secret = env.str("OIDC_AUTH_METHOD", "client_secret_basic"), env.str("OIDC_CLIENT_SECRET")
    if _method == "client_secret_basic":
        # The provider decodes it as a form's value (RFC 6749, 2.3.1), but allauth sends it as it is.
        _secret = _secret.replace("%", "%25").replace("+", "%2B")
    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "accounts.web.campus_sign_in.Adapter"
    _provider = {
        "provider_id": "campus",
        "name": "campus",
        "client_id": env.str("OIDC_CLIENT_ID"),
        "secret": _secret,
        "settings": {
            "server_url": OIDC_ISSUER,
            "oauth_pkce_enabled": True,
            "token_auth_method": _method,
            "scope": env.str("OIDC_SCOPES", "openid profile email").split(),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

# Links in mail need an address that does not come from the request, which anyone can forge.
SENDS_MAIL = "EMAIL_URL" in env.ENVIRON
if SENDS_MAIL and not PUBLIC_URL:
    raise ImproperlyConfigured("EMAIL_URL needs STUDYSHELF_URL, the address that links in mail point to.")
_mail_server = _read("EMAIL_URL", "", _smtp_options, "smtp+tls://user:password@mail.example.edu:587")
MAILERS = {"default": {"OPTIONS": _mail_server}}
DEFAULT_FROM_EMAIL = env.str("STUDYSHELF_MAIL_FROM", f"studyshelf@{_public.hostname or 'localhost'}")

# Pages

TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "environment": "portal.web.environment.environment",
            # A name that is missing fails a test, but only leaves a gap in a user's page.
            "undefined": ChainableUndefined,
            "context_processors": ["portal.web.frame.frame"],
        },
    },
    # For the script that comes with the API's reference.
    {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True},
]
FORM_RENDERER = "portal.core.web.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
FORMAT_MODULE_PATH = ["portal.formats"]
LOCALE_PATHS = [_assets / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = _read("STUDYSHELF_TIME_ZONE", "", _zone, "Asia/Shanghai")

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.web.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "portal.core.web.api.Json",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "portal.core.web.api.Pages",
    "DEFAULT_THROTTLE_CLASSES": ["portal.core.web.api.Throttle"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,  # The schema describes the API, rather than OPTIONS.
    "NUM_PROXIES": 0,
    "EXCEPTION_HANDLER": "portal.core.web.api.error_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Studyshelf API",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PATH_CONVERTER_OVERRIDES": {"id": int},
    "SCHEMA_PATH_PREFIX": "/api/v1",
    # Its deep links are links inside buttons, which a screen reader cannot tell apart.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

_level = _read(
    "STUDYSHELF_LOG_LEVEL", "WARNING", lambda name: logging.getLevelNamesMapping()[name.upper()], "INFO"
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "portal.core.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": _level},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
    },
}
