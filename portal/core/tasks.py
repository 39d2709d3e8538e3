from datetime import timedelta

from django.core.management import call_command

from portal.core.heartbeats import forget_the_dead
from portal.core.jobs import job


@job(every=timedelta(hours=1))
def tidy_up() -> None:
    forget_the_dead()
    call_command("clearsessions")
