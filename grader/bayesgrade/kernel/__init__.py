"""Running an imported assignment's notebook a cell at a time, in two sandboxed processes.

One process runs the student's cells. The other, the tester, runs the instructor's tests, and takes
the student's values from the first as it needs them. So no test is ever beside a student's code.
"""
