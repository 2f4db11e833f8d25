"""GitHub's REST API, read into small models. Nothing outside this package knows the HTTP library.

`models` and `errors` are cheap to import; `app`, `repository` and `user` load githubkit.
"""
