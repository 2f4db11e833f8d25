"""`prgate init`: a first policy, the commit-msg hook and the agents' settings."""
