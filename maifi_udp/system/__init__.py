"""What differs from one operating system to another.

The functions named here work on any system. `process` and `locks` need a POSIX one, and `usage`
and `scheduler` read nothing but zeros outside Linux.
"""

import sys

if sys.platform == "linux":
    from maifi_udp.system.linux import has_room, is_on_a_local_disk, own_cores, usable_cores
else:
    from maifi_udp.system.portable import has_room, is_on_a_local_disk, own_cores, usable_cores

__all__ = ["has_room", "is_on_a_local_disk", "own_cores", "usable_cores"]
