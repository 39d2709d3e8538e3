"""Storage in an S3-compatible bucket.

django-storages copies a whole object before it gives out the first byte, opens a session in each thread, and
lets boto's errors through. Here a file is read as it arrives, and every fault of the store is `Unavailable`.
"""

import errno
import io
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import IO, Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NoConnection
from django.core.files import File
from django.utils.translation import gettext as _
from storages.backends.s3 import S3Storage

from portal.core.errors import Unavailable

logger = logging.getLogger(__name__)

# Seconds for which a store that did not answer is left alone, so that waiting for it cannot take every thread.
QUIET_AFTER_FAULT = 3.0
PART = 16 * 2**20
PARTS_AT_ONCE = 4


def _with_faults_told(name: str) -> Callable[..., Any]:
    def method(self: Bucket, *arguments: Any) -> Any:
        with self.faults_told():
            return getattr(S3Storage, name)(self, *arguments)

    return method


class Bucket(S3Storage):
    """A write is whole or not there, replaces what had its name, and is seen by the next read on any machine."""

    def __init__(self, **options: Any) -> None:
        client = Config(
            s3={"addressing_style": options["addressing_style"]},
            signature_version="s3v4",
            connect_timeout=3,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 3},
            max_pool_connections=32,
            # Not every compatible store knows the newer checksums that boto3 would add.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        transfer = TransferConfig(PART, PARTS_AT_ONCE, PART, preferred_transfer_client="classic")
        transfer.max_in_memory_upload_chunks = PARTS_AT_ONCE
        super().__init__(
            client_config=client,
            transfer_config=transfer,
            # Or the store would be told whatever type the uploader claimed.
            object_parameters={"ContentType": "application/octet-stream"},
            **options,
        )
        self._by_process: dict[int, Any] = {}
        self._connecting = threading.Lock()
        self._quiet_until = 0.0

    @property
    def connection(self) -> Any:
        """Threads share its client, which is safe; a forked process must not share its sockets."""
        with self._connecting:
            if os.getpid() not in self._by_process:
                self._by_process[os.getpid()] = self._create_session().resource(
                    "s3",
                    region_name=self.region_name,
                    endpoint_url=self.endpoint_url,
                    config=self.client_config,
                )
            return self._by_process[os.getpid()]

    @property
    def bucket(self) -> Any:
        return self.connection.Bucket(self.bucket_name)

    def open_stretch(self, name: str, start: int = 0, stop: int | None = None) -> IO[bytes]:
        return io.BufferedReader(_Arriving(self, name, start, stop))

    def get(self, name: str, start: int, stop: int | None) -> dict[str, Any]:
        part = {"Range": f"bytes={start}-{stop - 1 if stop else ''}"} if start or stop else {}
        with self.faults_told():
            return self.connection.meta.client.get_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name), **part
            )

    def drop_unfinished(self, before: datetime) -> None:
        """The parts of an upload whose process died take room, though no listing shows them."""
        with self.faults_told():
            for upload in self.bucket.multipart_uploads.filter(Prefix=self._normalize_name("")):
                # Some stores do not say when an upload began.
                times = (
                    [upload.initiated] if upload.initiated else [p.last_modified for p in upload.parts.all()]
                )
                if times and max(times) < before:
                    upload.abort()

    def _open(self, name: str, mode: str = "rb") -> File:
        return File(self.open_stretch(name), name)

    _save, delete, exists = map(_with_faults_told, ("_save", "delete", "exists"))
    listdir, size, get_modified_time = map(_with_faults_told, ("listdir", "size", "get_modified_time"))

    @contextmanager
    def faults_told(self) -> Iterator[None]:
        """A missing bucket or a refused key is the store's fault. It must not pass for a missing file."""
        away = Unavailable(_("The portal cannot reach its files just now. Try again in a moment."))
        if time.monotonic() < self._quiet_until:
            raise away
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            # The answer to HEAD has no body, and so no code but its status.
            if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("NoSuchKey", "404"):
                raise FileNotFoundError(str(error)) from None
            if isinstance(error, NoConnection | HTTPClientError):
                self._quiet_until = time.monotonic() + QUIET_AFTER_FAULT
            logger.warning("The store in STORAGE_URL cannot be used: %s", error)
            raise away from error


class _Arriving(io.RawIOBase):
    """After a seek the rest is asked for anew. So it is when the store hangs up, as it does on a slow download."""

    def __init__(self, bucket: Bucket, key: str, start: int, stop: int | None) -> None:
        self.bucket, self.key, self.position = bucket, key, start
        self.body: Any = None
        answer = bucket.get(key, start, stop)
        self.body, self.stop = answer["Body"], start + answer["ContentLength"]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self.position, self.stop)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Before the start of the file")
        if position != self.position:
            self._hang_up()
            self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.stop:
            return 0
        chunk = b""
        with suppress(BotoCoreError):
            chunk = self.body.read(len(buffer)) if self.body else b""
        if not chunk:
            self._hang_up()
            self.body = self.bucket.get(self.key, self.position, self.stop)["Body"]
            with self.bucket.faults_told():
                chunk = self.body.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self.position += len(chunk)
        return len(chunk)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        if self.body:
            self.body.close()
        self.body = None
