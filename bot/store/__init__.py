"""What prgate remembers, on SQLite or PostgreSQL."""
