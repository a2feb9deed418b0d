"""Rewrite the JSON tree of format 1 as that of format 2. Nothing here imports an estimator.

Format 1 stored class names and attributes, and left some constants to the code of release 0.1.0. Those
constants stand here, and must never follow a change in the models.
"""
