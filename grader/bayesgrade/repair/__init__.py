"""Finding the faulty line of a failing task, by searching for a small edit that makes it pass.

The search parses pieces of a student's code, and never runs them: they are run on a workbench in
the sandbox. Nothing here can change what the checks have said.
"""
