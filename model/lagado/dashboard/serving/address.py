"""Where browsers find the server: on this machine, on its networks, or behind a proxy."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from lagado.errors import InputError, quoted

_PUBLIC_URL = re.compile(
    r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(/(?!\.+(/|$))([\w.~@:+-]|%[0-9a-f]{2})+)*/?",
    re.IGNORECASE | re.ASCII,
)


def checked_public_url(text: str) -> str:
    """As a browser would write it, and with no final slash."""
    if not _PUBLIC_URL.fullmatch(text):
        raise InputError(
            "--public-url: expected the address that a browser shows, such as https://example.edu/lagado, "
            f"but got {quoted(text)}."
        )
    url = urlsplit(text.rstrip("/"))
    host = url.netloc.lower().removesuffix(":443" if url.scheme == "https" else ":80")
    return url._replace(netloc=host).geturl()


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or "localhost"
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"  # that the server is bound to, as an IP address
    port: int = 0
    public_url: str = ""

    @property
    def path(self) -> str:
        """Empty, or such as /lagado."""
        return urlsplit(self.public_url).path

    @property
    def here(self) -> str:
        """For a browser on this machine."""
        everywhere = ipaddress.ip_address(self.host).is_unspecified
        return self._at("localhost" if everywhere else self.host)

    def on_networks(self) -> list[str]:
        """For other machines, without a proxy. A laptop may change networks while the server runs."""
        bound = ipaddress.ip_address(self.host)
        hosts = _own_addresses() if bound.is_unspecified else [bound]
        return [self._at(str(host)) for host in hosts if not host.is_loopback]

    def for_others(self, seen_at: str) -> list[str]:
        """The likeliest first. `seen_at` is where one browser did find it."""
        if self.public_url:
            return [self.public_url]
        urls = [] if _is_this_machine(seen_at) else [seen_at.rstrip("/")]
        return list(dict.fromkeys(urls + self.on_networks()))

    def _at(self, host: str) -> str:
        origin = f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
        return f"{origin}{self.path}/" if self.path else origin


def _own_addresses() -> list[ipaddress.IPv4Address]:
    """Last come the link-local ones, which found no network, and those in .1, such as Docker's or a VM's."""
    states = psutil.net_if_stats()
    addresses = [
        ipaddress.IPv4Address(each.address)
        for name, interface in psutil.net_if_addrs().items()
        for each in interface
        if each.family == socket.AF_INET and name in states and states[name].isup
    ]
    return sorted(addresses, key=lambda address: (address.is_link_local, address.packed[-1] == 1))
