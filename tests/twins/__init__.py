"""The compiled core must be the plain one, only faster."""
