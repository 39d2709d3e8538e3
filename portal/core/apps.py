from django.apps import AppConfig
from django.urls import register_converter
from django.utils.module_loading import autodiscover_modules

from portal.core.web.converters import IdConverter


class CoreConfig(AppConfig):
    name = "portal.core"

    def ready(self) -> None:
        register_converter(IdConverter, "id")
        # Each app's `tasks` registers its jobs and subscribes to signals.
        autodiscover_modules("tasks")
