c = get_config()  # noqa: F821
c.CourseDirectory.course_id = 'course'

# bayesgrade grades its own notebooks in its sandbox, and leaves all others to nbgrader.
c.GenerateAssignment.exporter_class = "bayesgrade.classroom.nbgrader.exporters.Releaser"
c.Autograde.exporter_class = "bayesgrade.classroom.nbgrader.exporters.SandboxGrader"
c.SandboxGrader.seed = 5
c.SandboxGrader.time_factor = 1.0
c.ExportApp.plugin_class = "bayesgrade.classroom.nbgrader.export.GradesCsv"
