"""A reader for each instrument format: `read(path, options)` returns `Scans`."""
