"""Where a GitHub's API is, given where its pages are."""

from urllib.parse import urlsplit

API_VERSION = "2022-11-28"


def is_cloud(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def api_url_of(web_url: str) -> str:
    host = urlsplit(web_url).netloc.lower()
    return f"https://api.{host}" if is_cloud(host) else f"{web_url}/api/v3"
