"""Users' files: `table`, `mapping` and `records` on the way in, `export` on the way out."""
