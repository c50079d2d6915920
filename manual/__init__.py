"""Writes the pages of the manual that come from the code, and gets it ready to become a site."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
