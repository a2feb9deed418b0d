"""Numbers that stand for a missing value."""

MISSING_CODES = (-999, -9999, -99999, -999.9, -9999.9)
