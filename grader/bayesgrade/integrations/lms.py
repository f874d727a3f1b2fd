"""The interface that each LMS's module provides."""

from collections.abc import Collection, Sequence

from bayesgrade.integrations.download import DownloadItem
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.marks.student import Student


class Lms:
    """How to read one LMS's files. The defaults are also right for work in plain folders."""

    title = ""
    gradebook: type[Gradebook]
    has_lasting_ids = True
    """Whether a student has the same id in every assignment."""
    has_ids_in_gradebook = True
    """Whether the gradebook knows students by the ids in the download."""
    has_distinctive_names = True
    """Whether one file's name is enough to show that it comes from this LMS."""
    flags_late_work = False
    """Whether the download says which work is late, but not when it came in."""
    has_drafts = False
    """Whether the download includes work that was never handed in."""

    def claims(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        """The items that have names of this LMS's form."""
        return []

    def attempts(self, items: Sequence[DownloadItem], ids: Collection[str]) -> list[Student]:
        """Whose work the claimed items are. A student may come several times.

        `ids` are from the gradebook, and settle names that could be read in two ways.
        """
        return []

    def as_handed_in(self, student: Student) -> Student:
        """Undoes any change that the LMS has made to the names of the student's files."""
        return student
