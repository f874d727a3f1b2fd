"""All that students get. It holds neither the solutions nor the known mistakes."""

import json
from collections.abc import Sequence

from bayesgrade.core.errors import CourseError
from bayesgrade.core.places import INSTALLED_COURSE
from bayesgrade.course import Course, Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.packaging import Contents, template

CREDITS = "README.md"
OWN_COURSE = f"bayesgrade/{INSTALLED_COURSE}"


def handout_files(
    course: Course, exercises: Sequence[Exercise], url: str | None = None, student_id: str = ""
) -> Contents:
    """With the `url` of an exercise service, the handout says how to submit there."""
    if course.is_imported:  # their visible tests are their self-checks
        released = (e for e in exercises if isinstance(e, ImportedExercise))
        return {f"{e.name}/{name}": data for e in released for name, data in e.release.items()}
    names, public = [exercise.name for exercise in exercises], {}
    contents: Contents = {}
    for exercise in exercises:
        starter = notebooks.starter(course, exercise, student_id)
        contents[f"{exercise.name}.ipynb"] = notebooks.as_notebook(starter).encode()
        contents[f"{exercise.name}.py"] = notebooks.as_script(starter).encode()
        script = notebooks.as_script(notebooks.starter(course, exercise)).encode()
        public[f"{exercise.origin}exercises/{exercise.name}.py"] = script
        public |= {file: course.files[file] for file in course.public_checks(exercise)}
        tables = {n: table for n, table in course.data(exercise).items() if n != CREDITS}
        public |= {f"{exercise.origin}data/{name}": table for name, table in tables.items()}
    chosen = {
        "exercises": [exercise.origin + exercise.name for exercise in exercises],
        "tasks": {name: tasks for name, tasks in course.config.tasks.items() if name in names},
        "tables": {},
        "is_handout": True,
    }
    theirs = Course(course.config.model_copy(update=chosen), public, course.places)
    theirs.chosen(names)  # a check that cannot be loaded without the secrets is better found now
    contents |= packaging.saved(theirs.config, public, OWN_COURSE)
    code = b"\n".join(content for name, content in public.items() if name.endswith(".py"))
    unused = [name for name in course.config.packages if name.split(".")[0].encode() not in code]
    contents |= packaging.checker(course, with_sandbox=False, optional=unused)

    contents |= (
        pictures_of(exercises)
        | data_files(course, exercises)
        | {
            "README.md": template(
                "README.md",
                title=course.config.title,
                exercises=", ".join(f"`{name}`" for name in names),
                first=names[0],
                # With no versions, pip leaves alone those that Colab has and depends on.
                packages=" ".join(map(packaging.pinned, packaging.libraries(course))),
            ),
            "test_exercises.py": template("test_exercises.py.in", exercises=json.dumps(names)),
            ".github/workflows/self-check.yml": template(
                "self-check.yml", exercises=" ".join(names)
            ),
            ".gitignore": b".venv/\n__pycache__/\n.ipynb_checkpoints/\n.pytest_cache/\n",
        }
    )
    if url:
        contents["bayesgrade/service-url.txt"] = url.encode()
        contents["README.md"] += template("submitting.md", url=url, first=names[0])
        contents[".github/workflows/submit.yml"] = template("submit.yml", first=names[0])
    return contents


def pictures_of(exercises: Sequence[Exercise]) -> Contents:
    return {name: data for e in exercises for name, data in e.starter.pictures.items()}


def data_files(course: Course, exercises: Sequence[Exercise]) -> Contents:
    """The tables, and the credits for those that have not been replaced."""
    tables: Contents = {}
    for exercise in {exercise.origin: exercise for exercise in exercises}.values():
        for name, table in course.data(exercise).items():
            if name == CREDITS:
                table = b"\n".join(filter(None, [tables.get(name), table]))
            elif tables.get(name, table) != table:
                raise CourseError(f"{course.path(f'data/{name}')}: a bundled file has that name.")
            tables[name] = table
    for name, table in course.own_tables.items():
        tables[f"{name}.csv"], heading = table, f"`{name}.csv`".encode()
        sections = tables.get(CREDITS, b"").split(b"\n## ")
        tables[CREDITS] = b"\n## ".join(s for s in sections if not s.startswith(heading))
    return {f"data/{name}": table for name, table in tables.items()}
