"""The SQLite file beside a folder of photos."""
