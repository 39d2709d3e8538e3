"""The `studyshelf` command with two additions: a view that does nothing, and headers that say what a request cost."""

import os
import time
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import path

NOTHING = "/nothing/"


def nothing(request: HttpRequest) -> HttpResponse:
    """Behind all the portal's middleware, which has found the session and its user by now."""
    return HttpResponse()


def counting(answer: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def counted(request: HttpRequest) -> HttpResponse:
        queries, start = 0, time.thread_time()

        def count(execute: Callable, *query: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*query)

        with connection.execute_wrapper(count):
            response = answer(request)
        response["Probe"] = f"{os.getpid()} {queries} {1000 * (time.thread_time() - start):.2f}"
        return response

    return counted


def __getattr__(name: str) -> Any:
    """This module is also the root of the URLs, which can be imported only once Django is set up."""
    from portal import urls

    # Last, so that it is looked for at least as long as any page.
    return [*urls.urlpatterns, path(NOTHING[1:], nothing)] if name == "urlpatterns" else getattr(urls, name)


if __name__ == "__main__":
    from portal import cli, settings

    settings.ROOT_URLCONF = "benchmarks.campus.probe"
    settings.MIDDLEWARE.insert(0, "benchmarks.campus.probe.counting")
    cli.main()
