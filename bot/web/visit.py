"""One request to the pages: who makes it, what they may see, and its cookies."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from urllib.parse import urlencode

from flask import Response, abort, after_this_request, request

from bot.github.models import Permission
from bot.jobs.kinds import Place
from bot.resources import Resources
from bot.store.sign_ins import SignIns, Viewer
from bot.web.access import Access
from bot.web.rendering import render
from rules.verdict import digest

SIGN_IN_COOKIE = "prgate"
SETUP_COOKIE = "prgate-setup"
_NAME = re.compile(r"[\w-]{1,100}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
_MOST_FORM_BYTES = 64 * 1024


@dataclass(frozen=True)
class Scope:
    """The repositories that a list or an overview covers."""

    names: Mapping[int, str]
    repository: str | None = None
    """Set if the address names one."""
    app_url: str | None = None
    """Set if there is none, so that the page can lead on to installing the App."""


@dataclass
class Visit:
    resources: Resources
    access: Access
    sign_ins: SignIns
    key: bytes

    @cached_property
    def viewer(self) -> Viewer | None:
        cookie = self.cookie(SIGN_IN_COOKIE)
        return self.sign_ins.viewer(cookie) if cookie else None

    @property
    def wants_json(self) -> bool:
        return request.path.endswith(".json")

    def repository(self, owner: str, repo: str) -> tuple[Place, Permission]:
        name = f"{owner}/{repo}"
        return (_NAME.fullmatch(name) and self.access.find(self.viewer, name)) or abort(HTTPStatus.NOT_FOUND)

    def signed_in(self) -> Viewer:
        return self.viewer or abort(HTTPStatus.UNAUTHORIZED, "Sign in to see the repositories that you can read.")

    def scope(self, owner: str | None, repo: str | None) -> Scope:
        viewer = self.signed_in()
        if owner and repo:
            place, _ = self.repository(owner, repo)
            return Scope({place.repository_id: place.name}, place.name)
        names = {place.repository_id: place.name for place in self.access.listed(viewer)}
        return Scope(names, app_url=None if names else self.resources.github.identity().html_url)

    def page(self, template: str, **values: object) -> str:
        frame = {
            "viewer": self.viewer,
            "csrf": self.proof("form", self.cookie(SIGN_IN_COOKIE)),
            "sign_in_url": self._sign_in_url(),
            "github_url": self.resources.settings.github_url,
            "path": request.path,
        }
        return render(template, frame | values)

    def cookie(self, name: str) -> str:
        return request.cookies.get(self._full_name(name), "")

    def set_cookie(self, name: str, value: str, seconds: int) -> None:
        """With no seconds, removes it."""

        @after_this_request
        def send(response: Response) -> Response:
            secure = self._is_secure(name)
            response.set_cookie(self._full_name(name), value, seconds, secure=secure, httponly=True, samesite="Lax")
            return response

    def proof(self, purpose: str, cookie: str) -> str:
        """A value that only this server, given this browser's cookie, can work out."""
        return digest(purpose, cookie, key=self.key)

    def demand_proof(self, claimed: str, purpose: str, cookie: str) -> None:
        if not (cookie and hmac.compare_digest(claimed.encode(), self.proof(purpose, cookie).encode())):
            abort(HTTPStatus.FORBIDDEN, "This step was not begun in this browser, or it has expired. Start it again.")

    def form(self, cookie: str) -> dict[str, str]:
        """The posted fields, provided that they come from a page shown to the browser with this cookie."""
        request.max_content_length = _MOST_FORM_BYTES
        self.demand_proof(request.form.get("csrf", ""), "form", cookie)
        return {name: value.strip() for name, value in request.form.items()}

    def _sign_in_url(self) -> str | None:
        credentials = self.resources.credentials
        if not (credentials and credentials.client_id):
            return None
        back = urlencode({"next": request.full_path.removesuffix("?") if request.method == "GET" else "/"})
        # On the public address, because that is where GitHub sends them back, and the cookie must be there too.
        return f"{self.resources.public_url or ''}/auth/sign-in?{back}"

    def _is_secure(self, name: str) -> bool:
        # Behind a proxy the request itself does not show the scheme. Set-up runs on the local address.
        return name != SETUP_COOKIE and (self.resources.public_url or "").lower().startswith("https:")

    def _full_name(self, name: str) -> str:
        """With the prefix, a sibling host cannot plant the cookie."""
        return f"__Host-{name}" if self._is_secure(name) else name
