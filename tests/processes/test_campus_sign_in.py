"""Against a real OpenID provider: the npm package oidc-provider, installed in STUDYSHELF_OIDC_PROVIDER."""

import os
import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from tests.processes.portal import portal_in

pytestmark = pytest.mark.xdist_group("campus sign-in")


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    if not os.environ.get("STUDYSHELF_OIDC_PROVIDER"):
        pytest.skip("STUDYSHELF_OIDC_PROVIDER does not name a folder where npm has installed oidc-provider")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with portal_in(tmp_path_factory.mktemp("campus")) as portal:
        portal.environment |= {
            "OIDC_ISSUER": f"http://127.0.0.1:{port}",
            "OIDC_CLIENT_ID": "studyshelf",
            "OIDC_CLIENT_SECRET": "made-up secret+%41",
            "STUDYSHELF_WEB_PROCESSES": "1",
            "OIDC_ROLES": "it=admin;faculty=teacher",
        }
        (portal.folder / "users.csv").write_text("username,email,role\nadmin,admin@example.edu,admin\n")
        portal.run("import_data", ".")
        portal.start()
        yield portal
        portal.stop(signal.SIGKILL)  # Asked politely, it would wait for the browsers' connections.


@contextmanager
def provider_for(portal, issuer):
    script, folder = Path(__file__).with_name("openid_provider.mjs"), os.environ["STUDYSHELF_OIDC_PROVIDER"]
    command = ["node", script, folder, issuer, f"{portal.address}/sign-in/campus/callback/"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as provider:
        try:
            assert b"listening\n" in provider.stdout
            yield
        finally:
            provider.kill()


@pytest.fixture
def provider(portal):
    with provider_for(portal, portal.environment["OIDC_ISSUER"]):
        yield


def begin(portal, browser):
    browser.get(f"{portal.address}/sign-in/")
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "next": "/account/"}
    return browser.post(f"{portal.address}/sign-in/campus/", form)


def sign_in(portal, subject):
    page = begin(portal, browser := requests.Session())
    for answer in ({"prompt": "login", "login": subject, "password": "any"}, {"prompt": "consent"}):
        page = browser.post(re.search(r'<form[^>]* action="([^"]+)"', page.text)[1], answer)
    return browser, page


def test_the_provider_signs_people_in_with_their_roles_and_nobody_else(portal, provider):
    browser, page = sign_in(portal, "id-1")
    assert page.url == f"{portal.address}/account/"
    me = browser.get(f"{portal.address}/api/v1/me/").json()
    assert (me["username"], me["name"], me["role"]) == ("wang", "王老师", "teacher")

    # The provider lets a browser that it knows straight in, but not after someone has signed out of it.
    shared, _ = sign_in(portal, "id-1")
    assert begin(portal, shared).url == f"{portal.address}/account/"
    shared.post(f"{portal.address}/sign-out/", {"csrfmiddlewaretoken": shared.cookies["csrftoken"]})
    assert 'name="password"' in begin(portal, shared).text
    assert shared.get(f"{portal.address}/api/v1/me/").status_code == 401

    impostor, page = sign_in(portal, "id-2")
    assert "has not confirmed" in page.text
    assert impostor.get(f"{portal.address}/api/v1/me/").status_code == 401

    as_admin = {"Authorization": f"Bearer {portal.token('admin')}"}
    requests.patch(
        f"{portal.address}/api/v1/accounts/{me['id']}/", json={"is_active": False}, headers=as_admin
    )
    assert browser.get(f"{portal.address}/api/v1/me/").status_code == 401
    assert "This account is suspended." in sign_in(portal, "id-1")[1].text

    assert "did not work" in requests.get(f"{portal.address}/sign-in/campus/callback/?code=x&state=y").text


def test_a_provider_that_is_away_or_names_another_issuer_signs_nobody_in(portal):
    assert "did not work" in begin(portal, requests.Session()).text
    with provider_for(portal, portal.environment["OIDC_ISSUER"].replace("127.0.0.1", "localhost")):
        assert "did not work" in sign_in(portal, "id-1")[1].text
    assert "the issuer is" in portal.log.read_text()
    assert "made-up secret" not in portal.log.read_text()
