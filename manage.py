"""Django's commands for the exercise service, such as `check --deploy` and `backup`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "bayesgrade.service.settings"
    execute_from_command_line()
