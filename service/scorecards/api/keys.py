"""Optional API keys."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from hmac import compare_digest

from starlette.requests import Request

from scorecards.api.problems import UnauthorizedError


def key_check(keys: Iterable[str]) -> Callable[[Request], None]:
    """A function that refuses a request without one of `keys`, if there are any."""
    # Digests are all of one length, so the time taken tells nothing of a key's length either.
    known = [sha256(key.encode()).digest() for key in keys]

    def check(request: Request) -> None:
        if not known:
            return
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        offered = sha256(key.strip().encode("latin-1")).digest()
        matches = sum(compare_digest(offered, digest) for digest in known)
        if scheme.lower() != "bearer" or not matches:
            cause = "The key is not valid" if scheme.lower() == "bearer" else "A key is needed"
            detail = f"{cause}. Send one of this server's as `Authorization: Bearer KEY`."
            raise UnauthorizedError("unauthorized", detail)

    return check
