"""Real servers for tests, each in a temporary folder and on free ports of 127.0.0.1.

`with Postgres() as postgres:` starts one, and ends and removes it afterwards. In between, `stop`, `kill` and `start`
keep its data and its port.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import boto3
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

ROOT = Path(__file__).resolve().parents[2]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # boto3 must never look for keys on the network.
IS_ROOT = os.geteuid() == 0
_handed_out = set()


def free_port():
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    assert found, f"These tests need `{name}`. docs/contributing.md says how to install it."
    return found


class Server:
    user = None
    stop_signal = signal.SIGTERM

    def __init__(self):
        # Not pytest's folder, which another user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix=f"studyshelf-{type(self).__name__.lower()}-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.log = self.folder / "log"
        self.port, self.process = free_port(), None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def command(self):
        raise NotImplementedError

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=1):
            return True

    def start(self):
        """Returns once it answers. Does nothing if it is running."""
        if self.process and self.process.poll() is None:
            return
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user, process_group=0
            )
        deadline = time.monotonic() + 90
        while not self.answers():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def stop(self):
        """As an admin would."""
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def kill(self):
        """As a power cut would."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()


class Postgres(Server):
    user = "postgres" if IS_ROOT else None  # It refuses to run as root.
    stop_signal = signal.SIGINT  # SIGTERM would wait for the clients to leave.

    def __init__(self, **options):
        """`options` are PostgreSQL's settings, such as fsync="on"."""
        super().__init__()
        self.options = {"fsync": "off", "max_connections": 200} | options
        self.url = f"postgres://studyshelf@127.0.0.1:{self.port}/postgres"
        self.programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = [program("initdb", *self.programs), "-D", "data", "-U", "studyshelf", "-A", "trust"]
        initdb += ["-E", "UTF8", "--locale", "C.UTF-8", "--no-sync"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        server = [program("postgres", *self.programs), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        return [*server, "-k", "", *(f"--{name}={value}" for name, value in self.options.items())]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True

    def kill(self):
        """Each backend is a process group of its own. On SIGQUIT they all end at once, without a checkpoint."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def new_database(self):
        """Its DATABASE_URL."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"


class Redis(Server):
    """It saves nothing, so it is empty after a restart."""

    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class S3Store(Server):
    """SeaweedFS, which checks signatures as S3 does."""

    KEY, SECRET = "studyshelf", "not-a-secret"
    stop_signal = signal.SIGKILL  # It would take half a minute to stop by itself.

    def __init__(self):
        super().__init__()
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self.ports = {"s3.port": self.port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
        for part in ("master", "volume", "filer"):
            self.ports |= {f"{part}.port": free_port(), f"{part}.port.grpc": free_port()}
        credentials = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=self.KEY,
            aws_secret_access_key=self.SECRET,
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}, read_timeout=5, proxies={}),
        )

    def command(self):
        options = self.ports | {
            "dir": self.folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "s3.config": "s3.json",
            "s3.localSocket": self.folder / "s3.sock",
            "filer.localSocket": self.folder / "filer.sock",
            "master.telemetry": "false",
            "master.electionTimeout": "200ms",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 200,
            "volume.minFreeSpace": "100MiB",
            "volume.preStopSeconds": 0,
        }
        weed = program("weed", Path(sys.executable).parent, ROOT / ".venv/seaweedfs/bin")
        return [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def answers(self):
        """It lists buckets well before it can keep a file."""
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket="ready")
            self.client.put_object(Bucket="ready", Key="ready", Body=bytes(100_000))
            self.client.delete_object(Bucket="ready", Key="ready")
            # The first room that it makes is a matter of luck; after that it waits for ten seconds.
            return self.log.read_text().count("Registered Volume") > 1

    def new_bucket(self, through=None):
        """Its STORAGE_URL. `through` is the port of a Relay."""
        name = f"test-{uuid.uuid4().hex}"
        self.client.create_bucket(Bucket=name)
        return f"s3+http://{self.KEY}:{self.SECRET}@127.0.0.1:{through or self.port}/{name}"


class Nginx(Server):
    """deploy/nginx/studyshelf.conf as it is, before the web hosts on `ports`. Trust `certificate` if `tls`."""

    def __init__(self, ports, *, tls=False):
        super().__init__()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.certificate = self.folder / "certificate.pem"
        address = f"listen 127.0.0.1:{self.port};"
        if tls:
            request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test"
            openssl = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
            subprocess.run(openssl, cwd=self.folder, check=True, capture_output=True)
            address = (
                f"{address[:-1]} ssl http2; ssl_certificate certificate.pem; ssl_certificate_key key.pem;"
            )
        (own := self.folder / "studyshelf").mkdir()
        (own / "address.conf").write_text(address)
        (own / "hosts.conf").write_text("".join(f"server 127.0.0.1:{port};\n" for port in ports))
        temporary = (
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.folder / "nginx.conf").write_text(
            f"{'user root;' if IS_ROOT else ''} daemon off; pid nginx.pid; events {{}}\n"
            f"http {{ access_log off; {' '.join(temporary)} include {ROOT}/deploy/nginx/studyshelf.conf; }}"
        )

    def command(self):
        return [program("nginx", "/usr/sbin"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
