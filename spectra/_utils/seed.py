"""The seed behind every shuffle, so that results repeat."""

SEED = 0
