"""Finding what each of a student's files defines. Even the parsing is done in the sandbox."""

from bayesgrade.core import limits
from bayesgrade.core.errors import Failure
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course
from bayesgrade.sandbox.budget import Budget
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.choosing import File
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.kinds import is_named_as_code


class Children:
    """Starts children for one submission. One that has only parsed files is still fresh."""

    def __init__(self, launcher: Launcher, course: Course, folder: Folder) -> None:
        self._launcher = launcher
        # Tables and quantities are slow to import, and any course may ask for them.
        usual = [
            m for m in ("pandas", "astropy.units") if m.partition(".")[0] in course.config.packages
        ]
        self._preload = [
            module
            for module in ["scipy", *course.config.preload, *usual]
            if any(
                all(word in code for word in module.encode().split(b"."))
                for code in folder.code.values()
            )
        ]
        self._latest: Child | None = None

    def fresh_child(self) -> Child:
        """Reuses the last child if it is open. A session closes each one that has run code."""
        if not self._latest or self._latest.status is not None:
            self._latest = self._launcher.start(self._preload)
        return self._latest

    def close(self) -> None:
        if self._latest:
            self._latest.close()


def outlines(
    course: Course, folder: Folder, children: Children, settings: Settings
) -> tuple[list[File], dict[str, str]]:
    """Gives the files that can be read, and the reason for each that cannot."""
    readable, unreadable = {}, dict(folder.refused)
    seconds = limits.READING_SECONDS * settings.time_factor
    budget, too_slow = Budget(seconds), f"reading the submission took more than {seconds:g} s"
    graded, has_rivals = course.argument_counts(), len(folder.code) > 1
    # The smallest go first, so that one huge file cannot use up the time for the rest.
    for name in sorted(folder.code, key=lambda name: len(folder.code[name])):
        reason = too_slow
        if budget.left() > 0:
            budget.charge_for(child := children.fresh_child())
            child.allow(budget.left(), too_slow)
            child.send("outline", name, folder.code[name], graded, has_rivals)
            try:
                kind, reason = reply = child.receive()
                if kind == "outlined":
                    readable[name] = File(name, **reply[1])
                    continue
            except Failure as failure:
                reason = too_slow if failure.status == "too_slow" else "Python cannot parse it"
        if is_named_as_code(name) or name not in folder.data:
            unreadable[name] = reason
    return [readable[name] for name in folder.code if name in readable], unreadable
