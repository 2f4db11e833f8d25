"""The work behind a webhook. A job may run twice, so each is safe to repeat."""
