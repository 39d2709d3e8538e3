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
            "version.withdrawn": _("Hid a version from readers"),
            "version.shown": _("Showed a version to readers"),
        },
    ),
    "resources": (
        _("Resources and courses"),
        {
            "resource.created": _("Added a resource"),
            "resource.edited": _("Saved a new version"),
        },
    ),
    "deletions": (
        _("Deletions"),
        {
            "resource.trashed": _("Moved a resource to the trash"),
            "resource.restored": _("Took a resource out of the trash"),
            "resource.purged": _("Deleted a resource for good"),
            "account.erased": _("Erased an account"),
        },
    ),
    "portal": (
        _("Settings and upkeep"),
        {
            "settings.changed": _("Changed the settings"),
            "portal.backed_up": _("Made a backup"),
            "portal.restored": _("Restored a backup"),
            "job.retried": _("Retried a failed job"),
            "job.discarded": _("Discarded a failed job"),
        },
    ),
}
LABELS = {action: label for _title, labels in GROUPS.values() for action, label in labels.items()}
