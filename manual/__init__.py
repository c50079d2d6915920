"""Writes the pages of the manual that come from the code, and gets it ready to become a site."""
