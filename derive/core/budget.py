"""A limit on the work for one verdict. It is polled, so it holds in any thread, on any system."""

from dataclasses import dataclass, field
from time import monotonic, thread_time

from derive.core.errors import OutOfReachError


@dataclass(frozen=True)
class Budget:
    """Seconds of this thread's processor time, so that a busy machine changes no verdict."""

    seconds: float
    start: float = field(default_factory=thread_time)
    wall_start: float = field(default_factory=monotonic)

    @property
    def left(self) -> float:
        return self.seconds - (thread_time() - self.start)

    def check(self) -> None:
        # The wall clock is far quicker to read, and a thread cannot outrun it.
        if monotonic() - self.wall_start > self.seconds and self.left < 0:
            raise OutOfReachError("the formula takes too long to work out")

    def share(self, seconds: float) -> "Budget":
        """A budget for one part of the work, within what is left."""
        return Budget(min(seconds, self.left))
