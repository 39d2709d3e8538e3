from accounts.actors import SYSTEM
from portal.core.jobs import TRAINING, job
from resources.selectors.statistics import COUNTED_EVERY
from resources.services.statistics import count_large_statistics


@job(queue=TRAINING, every=COUNTED_EVERY)
def count_statistics() -> None:
    count_large_statistics(actor=SYSTEM)
