"""Reads what a course site delivers, and works out whose each file is."""
