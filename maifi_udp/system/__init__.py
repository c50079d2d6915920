"""What differs from one operating system to another.

Each module is a front that works on any system, but for those that are named after one. Outside
Linux, `procfs` and `scheduler` read nothing but zeros.
"""

import sys

if sys.platform == "linux":
    from maifi_udp.system.linux import has_room, is_on_a_local_disk, own_cores, usable_cores
else:
    from maifi_udp.system.portable import has_room, is_on_a_local_disk, own_cores, usable_cores

__all__ = ["has_room", "is_on_a_local_disk", "own_cores", "usable_cores"]
