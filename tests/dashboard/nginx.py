"""A real proxy on loopback, with a certificate of its own."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

UPGRADE = """
    proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection $http_connection;
    proxy_set_header X-Forwarded-Proto $scheme;
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def nginx(folder, routes):
    """`routes` has a location for each port, in which UPGRADE stands for what websockets need."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (program and shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no nginx and openssl on the PATH")
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    scratch = (f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    servers = (f"server {{ listen 127.0.0.1:{port} ssl; {route} }}" for port, route in routes.items())
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
            {" ".join(scratch)} {" ".join(servers).replace("UPGRADE", UPGRADE)}
        }}"""
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():  # It is written once the ports are open.
                assert proxy.poll() is None, (folder / "nginx.log").read_text()
                time.sleep(0.05)
            yield
        finally:
            proxy.terminate()
