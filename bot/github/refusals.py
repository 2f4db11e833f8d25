"""Tells GitHub's refusals apart. A 403 alone may be a rate limit, a suspension or a missing permission."""

from http import HTTPStatus

import httpx
from githubkit.exception import RateLimitExceeded, RequestFailed

from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError, RateLimitedError


def refusal(failure: RequestFailed, pause: float) -> GitHubError:
    """`pause` is how long a rate limit is taken to hold if it does not say."""
    response = failure.response.raw_response
    status, reason = response.status_code, _reason(response)
    message = f"GitHub answered {status} to {response.request.method} {response.url.path}: {reason}"
    if isinstance(failure, RateLimitExceeded):
        return RateLimitedError(status, message, max(failure.retry_after.total_seconds(), 1))
    forbidden = status == HTTPStatus.FORBIDDEN
    if status == HTTPStatus.TOO_MANY_REQUESTS or (forbidden and "rate limit" in reason.lower()):
        return RateLimitedError(status, message, pause)
    if forbidden and "installation" in reason and "suspended" in reason:
        return InstallationGoneError(status, message)
    if forbidden and (needed := response.headers.get("x-accepted-github-permissions")):
        message += f" (it needs {needed})"
    return (NotFoundError if status == HTTPStatus.NOT_FOUND else GitHubError)(status, message)


def _reason(response: httpx.Response) -> str:
    try:
        answer = response.json()
        details = [
            it if isinstance(it, str) else it.get("message") or f"{it.get('field')} is {it.get('code')}"
            for it in answer.get("errors") or ()
        ]
        return "; ".join([answer["message"], *details])
    except (ValueError, LookupError, AttributeError, TypeError):  # a proxy's page, say
        return response.reason_phrase
