"""Reading and writing users' files: `table` -> `mapping` -> `records` on the way in, `export` on the way out."""
