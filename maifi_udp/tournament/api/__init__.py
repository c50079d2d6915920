"""The engine as a Python library. `maifi_udp.tournament` exports its names."""
