"""What each action in the audit log is called, in the groups that its filter offers."""

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

GROUPS: dict[str, tuple[Promise, dict[str, Promise]]] = {
    "sign-ins": (
        _("Sign-ins, passwords and tokens"),
        {
            "session.signed_in": _("Signed in"),
            "session.refused": _("Was refused sign-in"),
            "account.linked": _("Linked a campus account"),
            "password.changed": _("Changed their password"),
            "password.link_made": _("Made a link to set a password"),
            "token.created": _("Created an API token"),
            "token.revoked": _("Revoked an API token"),
        },
    ),
    "accounts": (
        _("Accounts"),
        {
            "account.created": _("Created an account"),
            "account.changed": _("Changed an account"),
            "account.suspended": _("Suspended an account"),
            "account.reinstated": _("Lifted a suspension"),
            "account.downloaded": _("Downloaded an account’s data"),
        },
    ),
    "permissions": (
        _("Permissions"),
        {
            "account.role_changed": _("Changed someone’s role"),
            "role.created": _("Added a role"),
            "role.changed": _("Changed what a role may do"),
            "role.deleted": _("Deleted a role"),
            "resource.shared": _("Changed who can see a resource"),
            "resource.transferred": _("Handed a resource over"),
            "course.enrolled": _("Added people to a course"),
            "course.unenrolled": _("Removed people from a course"),
            "group.handed_over": _("Handed a study group over"),
            "version.withdrawn": _("Hid a version from readers"),
            "version.shown": _("Showed a version to readers"),
        },
    ),
    "resources": (
        _("Resources and courses"),
        {
            "resource.created": _("Added a resource"),
            "resource.edited": _("Saved a new version"),
            "course.created": _("Created a course"),
            "course.changed": _("Changed a course"),
            "course.copied": _("Copied a course"),
            "section.added": _("Added a section"),
            "section.changed": _("Changed a section"),
            "section.arranged": _("Reordered a section"),
            "section.filled": _("Put resources in a section"),
            "section.thinned": _("Took a resource out of a section"),
            "assignment.created": _("Assigned work"),
            "assignment.changed": _("Changed an assignment"),
        },
    ),
    "reviews": (
        _("Review and moderation"),
        {
            "version.approved": _("Approved a version"),
            "version.returned": _("Returned a version"),
            "version.published_unreviewed": _("Published a version without review"),
            "report.dismissed": _("Dismissed a report"),
            "report.owner_told": _("Passed a report to the owner"),
            "report.taken_down": _("Took a resource down"),
            "report.review_removed": _("Removed a written review"),
            "resource.put_back": _("Put a resource back up"),
            "ring.confirmed": _("Confirmed a ring of fake accounts"),
            "ring.cleared": _("Cleared a suspected ring"),
            "ring.reopened": _("Undid a decision on a ring"),
            "ring.account_confirmed": _("Counted an account into a ring"),
            "ring.account_cleared": _("Cleared an account in a ring"),
        },
    ),
    "imports": (
        _("Imports and exports"),
        {
            "roster.imported": _("Imported a roster"),
            "catalogue.imported": _("Imported a catalogue"),
            "data.imported": _("Imported a data folder"),
            "data.exported": _("Exported a data folder"),
        },
    ),
    "deletions": (
        _("Deletions"),
        {
            "resource.trashed": _("Moved a resource to the trash"),
            "resource.restored": _("Took a resource out of the trash"),
            "resource.purged": _("Deleted a resource for good"),
            "course.deleted": _("Deleted a course"),
            "section.removed": _("Deleted a section"),
            "group.deleted": _("Deleted a study group"),
            "account.erased": _("Erased an account"),
        },
    ),
    "portal": (
        _("Settings and upkeep"),
        {
            "settings.changed": _("Changed the settings"),
            "subject.added": _("Added a subject"),
            "subject.changed": _("Changed a subject"),
            "subject.merged": _("Merged two subjects"),
            "subject.removed": _("Deleted a subject"),
            "synonyms.saved": _("Saved synonyms"),
            "synonyms.deleted": _("Deleted synonyms"),
            "behaviours.weighed": _("Changed the weights of behaviours"),
            "run.started": _("Started training"),
            "run.made_live": _("Chose which run is live"),
            "portal.backed_up": _("Made a backup"),
            "portal.restored": _("Restored a backup"),
            "job.retried": _("Retried a failed job"),
            "job.discarded": _("Discarded a failed job"),
        },
    ),
}
LABELS = {action: label for _title, labels in GROUPS.values() for action, label in labels.items()}
