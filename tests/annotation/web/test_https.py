"""The recipe of docs/team.md, with a real Caddy that stays on loopback."""

import os
import re
import ssl
import subprocess
import time
import tomllib
from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import expect

from bnqa.workspace import Workspace
from tests.support.annotators import Server
from tests.support.browser import PHONE, Tab
from tests.support.cli import bnqa
from tests.support.docs import DOCS
from tests.support.exchange import fill, item
from tests.support.needs import program
from tests.support.servers import free_port

pytestmark = pytest.mark.slow

# A certificate of its own, in place of a public authority's. It contacts and installs nothing.
ISOLATED = """{
    admin off
    local_certs
    skip_install_trust
    ocsp_stapling off
    auto_https disable_redirects
    default_bind 127.0.0.1
}
"""


def from_the_docs(kind, host):
    section = (DOCS / "team.md").read_text(encoding="utf-8").split("## HTTPS\n")[1]
    return re.search(f"```{kind}\n(.*?)```", section, re.DOTALL)[1].replace(
        "label.example.org", host
    )


def trusting(folder):
    root = folder / "caddy" / "pki" / "authorities" / "local" / "root.crt"
    return httpx.Client(verify=ssl.create_default_context(cafile=root), trust_env=False)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    caddy, folder, host = (
        program("caddy"),
        tmp_path_factory.mktemp("https"),
        f"localhost:{free_port()}",
    )
    settings = tomllib.loads(from_the_docs("toml", host))
    workspace = fill(Workspace.create(folder / "workspace", settings), verified=False)
    with Server(workspace) as server:
        recipe = from_the_docs("caddyfile", host).replace(":8000", f":{server.port}")
        (folder / "Caddyfile").write_text(ISOLATED + recipe)
        homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
        with subprocess.Popen([caddy, "run"], cwd=folder, env=os.environ | homes) as proxy:
            try:
                while not _answers(folder, f"https://{host}"):
                    assert proxy.poll() is None
                    time.sleep(0.05)
                yield workspace, f"https://{host}"
            finally:
                proxy.kill()


def _answers(folder, url):
    with suppress(OSError, httpx.TransportError), trusting(folder) as client:
        return client.get(url).status_code


def test_links_cookies_and_guards_work_through_the_proxy(site):
    workspace, url = site
    link = bnqa("invite", "anu", "--role", "admin", "--workspace", workspace.root).stdout.strip()
    assert link.startswith(f"{url}/join/")
    with trusting(workspace.root.parent) as client:
        assert client.get(f"{url}/api/me").status_code == 401
        joined = client.get(link)
        assert (joined.status_code, joined.headers["location"]) == (303, "/")
        assert {"Secure", "HttpOnly", "SameSite=lax"} <= {*joined.headers["set-cookie"].split("; ")}

        def invite(**headers):
            return client.post(f"{url}/api/team/invite", json={"name": "bela"}, headers=headers)

        assert invite(origin=url).status_code == 403
        assert invite(origin="https://other.example", **{"x-bnqa": "1"}).status_code == 403
        invited = invite(origin=url, **{"x-bnqa": "1"}).json()
        assert invited["link"].startswith(f"{url}/join/")
        assert client.get(invited["link"], follow_redirects=True).status_code == 200
        assert client.get(f"{url}/api/me").json()["name"] == "bela"


def test_a_phone_signs_in_and_saves_through_the_proxy(site, browser):
    workspace, url = site
    tab = Tab(browser, url, workspace, "chad", device=PHONE | {"ignore_https_errors": True})
    with tab.context:
        first = tab.open("verify")
        tab(".verify .primary").tap()
        expect(tab("#screen > *")).not_to_have_attribute("data-item", first)
        tab.wait_until_sent()
    assert item(workspace, first).verified_by == "human" and not tab.errors
