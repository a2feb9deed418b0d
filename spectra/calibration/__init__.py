"""The model behind `calibrate`, its validation and its report."""
