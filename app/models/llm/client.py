"""An OpenAI-compatible server, and asking it about one text."""

import ipaddress
import json
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from app.config import Config
from app.errors import UserError
from app.models.llm import replies
from app.models.llm.replies import Reply
from stance_engine.question import STANCES

# The client waits as long as the server says, or else from half a second up to eight, doubling each time.
RETRIES = 7
_SCHEMA = {
    "type": "object",
    "properties": {"stance": {"type": "string", "enum": list(STANCES)}},
    "required": ["stance"],
    "additionalProperties": False,
}
# Servers differ in what they take, so each of these is given up if it is refused, the least needed first.
_OPTIONS: dict[str, dict[str, Any]] = {
    "logprobs": {"logprobs": True, "top_logprobs": 10},
    "max_tokens": {"max_tokens": 1000},  # room for a model that thinks first
    "temperature": {"temperature": 0},
    "response_format": {
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "stance", "strict": True, "schema": _SCHEMA},
        }
    },
}
# With these statuses, a server objects to the request itself.
_OBJECTIONS = (400, 413, 422)
_CONNECT_SECONDS = 10


class ServerError(UserError):
    """The server gave no reply, for a reason that need not lie in the text."""


@dataclass(frozen=True)
class Server:
    url: str
    host: str

    @classmethod
    def at(cls, typed: str) -> "Server":
        """An address without a path gets `/v1`. The message never repeats it, as it may hold a key."""
        try:
            url = httpx2.URL(typed.strip())
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 2**16:
            raise UserError("The server's URL must look like http://127.0.0.1:11434/v1.")
        if url.userinfo or url.query or url.fragment:
            raise UserError("The URL is stored, so it may hold no password or query. Use STANCELAB_LLM_KEY.")
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(str(url.copy_with(path=path)), url.raw_host.decode())

    @property
    def is_local(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host == "localhost"
        return address.is_loopback or address.is_unspecified

    def check(self) -> None:
        """Raises if nothing listens there. Any reply will do, and neither a text nor the key is sent."""
        try:
            httpx2.get(f"{self.url}/models", timeout=_CONNECT_SECONDS, trust_env=not self.is_local)
        except (httpx2.ReadTimeout, httpx2.RemoteProtocolError):  # a server need not list its models
            pass
        except httpx2.HTTPError:
            raise self.silence from None
        except (ValueError, httpx2.InvalidURL):  # its message would show the proxy's password
            raise ServerError(
                "This machine's proxy cannot be used. Its address must start with http://, https://, "
                "socks5:// or socks5h://."
            ) from None

    @property
    def silence(self) -> ServerError:
        return ServerError(f"Nothing answers at {self.url}. Is the server running, and is that its address?")


class Client:
    """Several threads may share one."""

    def __init__(
        self,
        config: Config,
        server: Server,
        model: str,
        refused: Collection[str] = (),
        retries: int = RETRIES,
    ) -> None:
        import openai  # slow to import, and most pages can do without it

        self._key = config.llm_key.get_secret_value().strip() if config.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError("STANCELAB_LLM_KEY holds a character that no key has.")
        self._server, self._model, self._has_replied = server, model, False
        self.refused = [name for name in _OPTIONS if name in refused]
        self._backing_off = 0.0
        key = self._key or "none"  # or the library would send OPENAI_API_KEY
        self._openai = openai.OpenAI(
            base_url=server.url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            timeout=httpx2.Timeout(config.llm_timeout, connect=_CONNECT_SECONDS),
            max_retries=retries,
            on_retry=self._note_retry,
            # A redirect, or a proxy in front of a local server, would take texts to a host nobody agreed to.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not server.is_local),
        )

    def close(self) -> None:
        self._openai.close()

    @property
    def is_backing_off(self) -> bool:
        return time.monotonic() < self._backing_off

    def ask(self, messages: list[dict[str, str]]) -> Reply:
        """Raises `ServerError`."""
        import openai

        refused = self.refused
        while True:
            may_adapt, kept = not self._has_replied, [name for name in _OPTIONS if name not in refused]
            request: dict[str, Any] = {"model": self._model, "messages": messages}
            request |= {key: value for name in kept for key, value in _OPTIONS[name].items()}
            try:
                body = self._openai.chat.completions.with_raw_response.create(**request).content
                break
            except openai.APIError as error:
                if getattr(error, "status_code", None) not in _OBJECTIONS:
                    raise self._failure(error) from None
                if not (may_adapt and kept):
                    return Reply(None, str(self._failure(error)))
                refused = [*refused, *([name for name in kept if name in error.message] or kept[:1])]
        if not self._has_replied:
            self.refused, self._has_replied = refused, True
        try:
            reply = replies.read(json.loads(body))
        except (ValueError, RecursionError):
            reply = Reply(None, body.decode(errors="replace"))
        return replace(reply, words=self._fit_to_keep(reply.words), model=self._fit_to_keep(reply.model))

    def _note_retry(self, event: Any) -> None:
        self._backing_off = time.monotonic() + event.planned_delay + 1

    def _failure(self, error: Any) -> ServerError:
        import openai

        url, status = self._server.url, getattr(error, "status_code", 0)
        if isinstance(error, openai.APITimeoutError):
            return ServerError(f"{url} did not answer in time. STANCELAB_LLM_TIMEOUT allows it more.")
        if not status:
            return self._server.silence
        if status == 401:  # its message may quote part of the key
            if self._key:
                return ServerError(f"{url} does not accept the key in STANCELAB_LLM_KEY.")
            return ServerError(f"{url} wants a key. Put it in STANCELAB_LLM_KEY.")
        if status < 400:
            return ServerError(f"{url} redirects to another address, which is never followed.")
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        hint = " Check the URL and the model's name." * (status == 404)
        return ServerError(f"{url} answered with status {status}: “{self._fit_to_keep(str(said))}”.{hint}")

    def _fit_to_keep(self, said: str) -> str:
        """A server's words are stored and shown, and may echo the key."""
        said = said.replace(self._key, "[key]") if self._key else said
        return " ".join("".join(c if c.isprintable() else " " for c in said[:200]).split())
