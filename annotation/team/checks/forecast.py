"""How many items checks and probation will add to a queue's work."""

from msgspec import Struct
from sqlalchemy import Connection, select

from annotation.queues.definitions import Queue
from annotation.team.checks.schedule import in_probation
from annotation.team.checks.serving import checks_left, count_first_done
from bnqa.settings.annotation import AnnotationSettings
from bnqa.store.schema.app import people


class Extras(Struct, frozen=True, kw_only=True):
    """Summed over everybody who can sign in, who are assumed to share the work."""

    practice: int = 0
    checks: int = 0  # the most that can be served, with the practice items
    probation: int = 0  # the items that will be done in probation
    check_share: float = 0
    double_share: float = 0

    def among(self, items: int) -> int:
        """The checks and the further second opinions that come with the queue's next items."""
        if not items:
            return 0
        early = min(items, self.probation)
        checks = early * in_probation(self.check_share) + (items - early) * self.check_share
        seconds = early * (in_probation(self.double_share) - self.double_share)
        return round(min(self.practice + checks, self.checks) + seconds)


def read_extras(db: Connection, queue: Queue, settings: AnnotationSettings) -> Extras:
    practice = checks = probation = 0
    most = max(settings.probation_items, settings.practice_items)
    for author in db.scalars(select(people.c.author).where(people.c.token_hash.is_not(None))).all():
        done, left = count_first_done(db, queue.name, author, most), checks_left(db, queue, author)
        practice += min(max(settings.practice_items - done, 0), left)
        probation += max(settings.probation_items - done, 0)
        checks += left
    return Extras(
        practice=practice,
        checks=checks,
        probation=probation,
        check_share=settings.check_share,
        double_share=settings.double_share,
    )
