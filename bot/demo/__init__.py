"""`prgate demo`, and the local stand-in for GitHub that it shares with the tests."""
