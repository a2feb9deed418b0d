"""From a library to a map."""
