"""A reader for each instrument's own format."""
