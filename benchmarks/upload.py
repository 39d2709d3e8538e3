"""Times 300 mixed, made-up files from upload to searchable, and measures the memory that a 2 GB video costs.

python -m benchmarks.upload [--gigabytes 2]. It runs a real `serve` in a temporary home, and needs Linux.
"""

import argparse
import hashlib
import io
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from http.client import HTTPConnection, HTTPResponse
from itertools import chain, repeat
from pathlib import Path

from PIL import Image

from benchmarks.campus.processes import family
from tests.resources.files import documents

NEW_TEACHER = "from accounts.models import User; User.objects.create(username='teacher', role_id='teacher')"
WORD = "zebrafish"  # in the text of each file, and in no name


def mixed_files() -> Iterator[tuple[str, bytes]]:
    """Of each ten: four PDFs of 20 pages, two decks of 25 slides, a document, a workbook, a text and a photo."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubcdlmnprst", k=chance.randint(3, 9))) for _ in range(5000)]

    def line() -> str:
        return " ".join(chance.choices(words, k=10))

    for n in range(30):
        for copy in range(4):
            pages = ("\n".join(line() for _ in range(25)) for _ in range(19))
            yield f"{n}-{copy}.pdf", documents.pdf(WORD, *pages)
        for copy in range(2):
            yield f"{n}-{copy}.pptx", documents.slides(WORD, *(line() for _ in range(24)), body=line())
        yield f"{n}.docx", documents.word(WORD, *(line() for _ in range(200)))
        yield f"{n}.xlsx", documents.workbook([WORD], *(line().split() for _ in range(200)))
        yield (
            f"{n}.{('md', 'py', 'html')[n % 3]}",
            "\n\n".join([WORD, *(line() for _ in range(200))]).encode(),
        )
        photo = io.BytesIO()
        Image.frombytes("RGB", (200, 150), chance.randbytes(90_000)).resize((2000, 1500)).save(photo, "JPEG")
        yield f"{n}.jpg", photo.getvalue()


class Api:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.headers = port, {"Authorization": f"Bearer {token}"}

    def call(self, path: str, body: Iterable[bytes] | None = None, **headers: str) -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request("POST" if body else "GET", f"/api/v1/{path}", body, self.headers | headers)
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response

    def upload(self, name: str, chunk: bytes, times: int = 1) -> int:
        head = (
            f'--cut-here\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        )
        tail = b"\r\n--cut-here--\r\n"
        headers = {
            "Content-Type": "multipart/form-data; boundary=cut-here",
            "Content-Length": str(len(head) + len(chunk) * times + len(tail)),
        }
        response = self.call("uploads/", chain([head], repeat(chunk, times), [tail]), **headers)
        return json.load(response)[0]["resource"]["id"]


def time_to_searchable(api: Api, files: list[tuple[str, bytes]]) -> None:
    start = time.monotonic()
    for name, content in files:
        api.upload(name, content)
    sent, with_text = time.monotonic() - start, sum(not name.endswith(".jpg") for name, _ in files)
    while (found := json.load(api.call(f"search/?q={WORD}"))["count"]) < with_text:
        if time.monotonic() - start > 300:
            sys.exit(f"Only {found} of {with_text} were found.")
        time.sleep(0.5)
    size = sum(len(content) for _, content in files) / 2**20
    print(
        f"{len(files)} files, {size:.0f} MB: sent in {sent:.1f} s, searchable in {time.monotonic() - start:.1f} s"
    )


def memory_for_a_video(api: Api, server: int, gigabytes: int) -> None:
    def megabytes(field: str) -> float:
        texts = (Path(f"/proc/{pid}/status").read_text() for pid in web)
        return sum(int(text.partition(f"{field}:")[2].split()[0]) for text in texts) / 1024

    titles = {pid: Path(f"/proc/{pid}/cmdline").read_bytes() for pid in family(server)}
    web = [pid for pid, title in titles.items() if b"studyshelf web" in title]
    assert web, titles
    for pid in web:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Resets the peak.
    before, chunk, start = megabytes("VmRSS"), random.Random(1).randbytes(2**20), time.monotonic()
    resource = api.upload("lecture.mp4", chunk, 1024 * gigabytes)
    sent = time.monotonic()
    digest = hashlib.file_digest(api.call(f"resources/{resource}/download/"), "sha256").hexdigest()
    print(f"{gigabytes} GB: up in {sent - start:.1f} s, down in {time.monotonic() - sent:.1f} s")
    assert digest == json.load(api.call(f"resources/{resource}/"))["file"]["sha256"]
    print(f"Peak memory of the {len(web)} web processes grew by {megabytes('VmHWM') - before:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=int, default=2)
    gigabytes, files = parser.parse_args().gigabytes, list(mixed_files())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        os.environ["STUDYSHELF_HOME"] = home
        manage = [sys.executable, "manage.py"]
        subprocess.run([*manage, "shell", "-v", "0", "-c", NEW_TEACHER], check=True)
        api = Api(port, subprocess.check_output([*manage, "token", "teacher"], text=True).strip())
        with subprocess.Popen([*manage, "serve", "--port", str(port)], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                server.stdout.readline()
                api.call("resources/").read()
                time_to_searchable(api, files)
                memory_for_a_video(api, server.pid, gigabytes)
            finally:
                server.terminate()
                server.communicate()


if __name__ == "__main__":
    main()
