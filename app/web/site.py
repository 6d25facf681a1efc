"""Where the app listens, and the addresses by which browsers may reach it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from app.errors import UserError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Site:
    host: str
    port: int
    public_url: str | None = None  # as `origin` spells it

    @property
    def is_public(self) -> bool:
        """Other machines can reach it, directly or through a proxy."""
        return self.host not in LOOPBACK or self.public_url is not None

    @property
    def local_host(self) -> str:
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def local_url(self) -> str:
        return f"http://{_bracketed(self.local_host)}:{self.port}"

    def names(self, *, guarded: bool) -> list[str]:
        """The host names that it answers to. With sign-in any will do, as a cookie goes only to its own."""
        if self.public_url:
            return [hostname(urlsplit(self.public_url).netloc), self.local_host, *LOOPBACK]
        return ["*"] if guarded else [*LOOPBACK]


def hostname(host_header: str) -> str:
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""


def origin(url: str) -> str:
    """The address as a browser sends it in `Origin`."""
    try:
        parts = urlsplit(url.strip())
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
        extra = parts.username or parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme in _USUAL_PORTS and name and not extra:
            ending = "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
            return f"{parts.scheme}://{_bracketed(name)}{ending}"
    except ValueError:
        pass
    raise UserError("The public URL is a scheme and a host with no path, such as https://stance.example.org.")


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
