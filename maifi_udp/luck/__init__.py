"""Boards whose hidden mines are laid again, evenly among the layouts that fit."""
