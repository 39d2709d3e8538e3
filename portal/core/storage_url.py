"""Reading STORAGE_URL."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

SCHEMES = {"s3": "https", "s3+http": "http"}


def shared_folder(url: str) -> Path | None:
    """The folder of file:///path."""
    return Path(unquote(url.removeprefix("file://"))) if url.startswith("file:///") else None


def bucket_options(url: str) -> dict[str, Any]:
    """django-storages' options for s3://key:secret@host/bucket/folder?region=…&addressing=virtual."""
    try:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query, strict_parsing=True))
        bucket, _, folder = unquote(parts.path).strip("/").partition("/")
        region, addressing = query.pop("region", "us-east-1"), query.pop("addressing", "path")
        is_sound = (
            parts.scheme in SCHEMES
            and parts.hostname
            and parts.port != 0
            and bucket
            and "@" not in parts.path + parts.fragment  # what is left of a secret with / or # in it
            and bool(parts.username) == bool(parts.password)
            and addressing in ("path", "virtual")
            and not query
        )
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ImproperlyConfigured(
            "STORAGE_URL must look like s3://key:secret@host/bucket?region=name, with any / in the secret as %2F, "
            "or like file:///srv/studyshelf."
        )
    return {
        "endpoint_url": f"{SCHEMES[parts.scheme]}://{parts.netloc.rpartition('@')[2].lower()}",
        "bucket_name": bucket,
        "location": folder,
        "access_key": unquote(parts.username or "") or None,
        "secret_key": unquote(parts.password or "") or None,
        "region_name": region,
        "addressing_style": addressing,
    }
