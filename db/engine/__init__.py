"""SQLite and PostgreSQL: connections, formats and errors."""
