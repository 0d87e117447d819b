"""A server's address as people write it, in one spelling and apart from its password."""

import re
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from urllib.parse import parse_qsl, unquote, urlsplit

from townsfolk.ecs import Problem, TownsfolkError

PORTS = {"http": 80, "https": 443}
OLLAMA_PORT = 11434
LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
HOST = re.compile(r"[\w.-]+|[\da-f:.]+")
NUMERIC_HOST = re.compile(r"[\d.]+|.*:.*")
LONGEST_ADDRESS = 2_000


@dataclass(frozen=True)
class Address:
    """Two that are equal name the same service."""

    scheme: str
    host: str
    port: int
    path: str
    login: tuple[str, str] | None = field(default=None, compare=False, repr=False)
    #: Azure's portal gives an address that holds these two.
    deployment: str = field(default="", compare=False)
    api_version: str = field(default="", compare=False)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}{self.path}"


def web_address(text: str, source: str) -> Address:
    """No message repeats the text, which may hold a password."""
    mend = "Write it as https://host/path or http://host:port/path."
    wrong = TownsfolkError(Problem("this is not a server's address", source, mend=mend))
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        if NUMERIC_HOST.fullmatch(host):
            host = str(ip_address(host))
    except ValueError:
        raise wrong from None
    readable = len(text) <= LONGEST_ADDRESS and text.isprintable() and "@" not in parts.path
    if not readable or parts.scheme not in PORTS or not HOST.fullmatch(host):
        raise wrong
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    version = query.pop("api-version", "")
    if query:
        mend = "Leave out what follows the '?', and give a key as a key."
        raise TownsfolkError(Problem("an address cannot hold a query", source, mend=mend))
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    login = (unquote(parts.username or ""), unquote(parts.password or ""))
    return Address(
        parts.scheme,
        host,
        port or PORTS[parts.scheme],
        path,
        login if any(login) else None,
        api_version=version,
    )


def azure_address(text: str, source: str) -> Address:
    """The address of a resource, with or without the route to a deployment."""
    address = web_address(text, source)
    root, _, deployment = address.path.partition("/deployments/")
    if not root.endswith(("/openai", "/openai/v1")):
        root += "/openai"
    return replace(address, path=root, deployment=unquote(deployment.partition("/")[0]))


def ollama_address(text: str, source: str) -> Address:
    """Ollama takes a host, a port or both. Its own port is meant only if there is no scheme."""
    if "://" not in text:
        place, slash, path = text.partition("/")
        if place.count(":") > 1 and re.fullmatch(r"[\da-fA-F:.]+", place):
            place = f"[{place}]"
        if place == "ollama.com":
            text = f"https://{text}"
        else:
            port = "" if re.search(r":[^]@]*$", place) else f":{OLLAMA_PORT}"
            text = f"http://{place}{port}{slash}{path}"
    address = web_address(text.replace("://:", "://127.0.0.1:", 1), source)
    # The variable also tells the server where to listen, which may be everywhere.
    host = LOOPBACK.get(address.host, address.host)
    return replace(address, host=host, path=address.path.removesuffix("/v1") + "/v1")
