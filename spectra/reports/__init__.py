"""Results as files to share."""
