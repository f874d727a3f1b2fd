from django.apps import AppConfig


class ServiceConfig(AppConfig):
    name = "bayesgrade.service"
    verbose_name = "Course"
