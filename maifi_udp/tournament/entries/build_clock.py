"""The time that a build is charged, which a busy machine does not add to."""

# A build could hide its work in processes that nobody waits for, so waits are excused only so far.
_MOST_SLOWDOWN = 20


class BuildClock:
    """Times a build by its CPU time, and by the time in which it wanted no CPU."""

    def __init__(self) -> None:
        self._wall = self._idle = self._cpu = 0.0

    def tick(self, wall: float, cpu: float, *, is_busy: bool) -> float:
        """Both times are since it began. It returns the charge so far."""
        self._idle += 0 if is_busy else wall - self._wall
        self._wall = wall
        self._cpu = max(self._cpu, cpu)
        return max(min(wall, self._cpu + self._idle), wall / _MOST_SLOWDOWN)
