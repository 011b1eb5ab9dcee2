"""What a format's writer is given."""

from dataclasses import dataclass
from pathlib import Path

from linmodlib.course.edition import Edition
from linmodlib.course.source.project import CourseError, Progress


@dataclass(frozen=True)
class Job:
    """What to build, the cache folder of this format and edition, and where to write."""

    edition: Edition
    work: Path
    output: Path
    strict: bool
    progress: Progress

    def warn(self, *warnings: str) -> None:
        """Tell of whatever a build dropped or found amiss. With --strict, stop there."""
        if warnings and self.strict:
            lines = ["--strict allows no warnings, and there were:", *warnings]
            raise CourseError("\n".join(lines))
        for warning in warnings:
            self.progress(warning)
