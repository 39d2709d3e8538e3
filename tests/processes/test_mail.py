"""Mail from the running portal to a real SMTP server on loopback."""

import shutil
import socket
import ssl
import subprocess
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.processes.portal import portal_in, wait_for


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


def knows_the_password(server, session, envelope, mechanism, given):
    return AuthResult(success=given == (b"shelf@example.edu", b"made up/+"), handled=False)


@pytest.mark.skipif(not shutil.which("openssl"), reason="It needs openssl for the server's certificate")
def test_a_new_student_is_mailed_a_link_through_the_server_that_email_url_names(tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=test"
    names = "-addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"openssl {request} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    inbox = Inbox()
    demands = {"require_starttls": True, "auth_required": True, "authenticator": knows_the_password}
    server = Controller(inbox, "127.0.0.1", port, server_hostname="test", tls_context=tls, **demands)
    server.start()
    try:
        with portal_in(tmp_path) as portal:
            portal.environment |= {
                "EMAIL_URL": f"smtp+tls://shelf%40example.edu:made%20up%2F+@127.0.0.1:{port}",
                "SSL_CERT_FILE": str(tmp_path / "certificate"),
                "STUDYSHELF_MAIL_FROM": "虚构大学 <shelf@example.edu>",
                "STUDYSHELF_URL": "http://shelf.example.edu",
            }
            (tmp_path / "roster.csv").write_text("username,name,email\nann,安,ann@example.edu\n")
            portal.run("import_users", "roster.csv")
            portal.launch("worker", "quick")
            ((recipients, mail),) = wait_for(lambda: inbox)
    finally:
        server.stop()
    assert recipients == ["ann@example.edu"]
    assert mail["From"] == "虚构大学 <shelf@example.edu>"
    assert "http://shelf.example.edu/" in mail.get_content()
