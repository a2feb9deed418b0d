"""The blend of models behind `calibrate`."""
