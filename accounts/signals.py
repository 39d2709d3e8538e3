"""What has happened to accounts. Each is sent inside the transaction that made it so."""

from django.dispatch import Signal

# user_id: the account is about to be deleted, and nothing derived may keep a trace of it.
account_erased = Signal()

# group, change (a `services.groups.Change`), user_ids (whom it concerns), by (the user who did it).
group_changed = Signal()

# user_ids: the activity of these accounts has stopped counting for others, or counts again.
discounts_changed = Signal()
