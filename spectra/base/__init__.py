"""What all estimators share: their inputs, their assessment, and being saved."""
