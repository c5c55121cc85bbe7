"""What a session has learnt about proving who we are: its tokens, and hosts' challenges."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from crawlerhub.rules.base.tokens import Tokens

if TYPE_CHECKING:
    from requests.auth import HTTPDigestAuth


class User(NamedTuple):
    name: str
    password: str
    in_url: bool  # A URL has given them, and not `fetch.auth`.


@dataclass(slots=True, eq=False)
class Renewal:
    """A login and the first use of its tokens, for which all other requests wait."""

    owner: object  # The fetch that logs in.
    over: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(slots=True)
class Challenge:
    """One way of authenticating that a server has offered."""

    scheme: str  # In lower case.
    params: dict[str, str] = field(default_factory=dict)
    digest: "HTTPDigestAuth | None" = None  # It counts the uses of the nonce.


@dataclass(slots=True)
class Realm:
    """What one origin has made of one user and password in one run."""

    challenge: Challenge | None = None
    accepted: bool = False
    refusals: int = 0

    @property
    def lasting(self) -> bool:
        return self.refusals > 0


class Credentials:
    def __init__(self) -> None:
        self.hidden = Tokens()  # What must reach no page or log.
        self.tokens: dict[str, Any] = {}  # The current ones, by their names in templates.
        self.logins = 0
        self.expired = True
        self.renewal: Renewal | None = None
        self.proven_in: int | None = None  # The last run in which the site has accepted a token.
        self.unproven = 0  # Logins since it last did.

    def lets_pass(self, fetch: object) -> bool:
        return self.renewal is None or self.renewal.owner is fetch

    def end_renewal(self, renewal: Renewal) -> None:
        renewal.over.set()
        if self.renewal is renewal:
            self.renewal = None

    def note_answer(self, fetch: object) -> None:
        if self.renewal and self.renewal.owner is fetch:
            self.end_renewal(self.renewal)
