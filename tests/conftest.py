import os
import sys
from contextlib import closing
from functools import partial

import pytest
from hypothesis import settings

from bayesgrade.core.settings import Settings
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.sandbox.launcher import Sandbox
from bayesgrade.submission.reading import read_submission
from courses import program, small_course
from work import COURSE, EXAMPLE, PASSWORD, write

# For the processes that tests start. Their arrays are small, and idle threads only spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Without stored bytecode, each of those processes would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# jsonschema works without this optional grammar, which takes a second to import.
sys.modules.setdefault("rfc3987_syntax", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that no core is left waiting for one at the end."""
    longest = ("the_manual", "full_of_accidents", "example_class", "worked_notebook")
    items.sort(key=lambda item: not any(part in item.name for part in longest))


@pytest.fixture(scope="session")
def sandbox():
    with closing(Sandbox()) as launcher:
        # The example course preloads nothing, so each of its children would import this again.
        launcher.start(["scipy.stats"]).close()
        yield launcher


@pytest.fixture(scope="session")
def grade_files(sandbox, tmp_path_factory):
    """Grades a student's folder, and gives the reports by exercise."""

    def grade(files, course=COURSE, **options):
        folder = read_submission([write(tmp_path_factory.mktemp("student"), files)])
        reports = grade_submission(course, folder, sandbox, Settings(**options))
        return {report.exercise: report for report in reports}

    return grade


@pytest.fixture(scope="session")
def grade(grade_files):
    """Grades one notebook or script, and gives its one report."""

    def grade(content, **options):
        (report,) = grade_files({"work.py": content}, **options).values()
        return report

    return grade


@pytest.fixture
def marked(grade, tmp_path):
    """Writes a small course, and gives a function that grades work on it in the sandbox."""

    def marked(checks, model, **more):
        course = small_course(tmp_path / "course", checks, model, **more)
        return lambda work=model, **options: grade(program(work), course=course, **options)

    return marked


@pytest.fixture(scope="session")
def grade_example(grade):
    return partial(grade, course=EXAMPLE)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, tmp_path_factory):
    """SQLite locks as it does in the service only if its database is a file."""
    from django.conf import settings

    if "sqlite" in (database := settings.DATABASES["default"])["ENGINE"]:
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")
        database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"


@pytest.fixture
def users(db, settings):
    """The service's database, with two students, a marker, an instructor, and `bayes` open."""
    from django.contrib.auth.models import User
    from django.core.cache import cache

    from bayesgrade.service.models import Assignment
    from bayesgrade.service.starting import install

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    cache.clear()
    install("main", COURSE, "")
    Assignment.objects.filter(name="bayes").update(is_open=True)
    roles = {
        "student_1": {},
        "student_2": {},
        "marker": {"is_staff": True},
        "instructor": {"is_staff": True, "is_superuser": True},
    }
    return {n: User.objects.create_user(n, password=PASSWORD, **role) for n, role in roles.items()}


@pytest.fixture
def staff(users):
    """The instructor's browser."""
    from uploads import client_of

    return client_of(users["instructor"])
