"""What has happened to accounts. Each is sent inside the transaction that made it so."""

from django.dispatch import Signal

# user_id: the account is about to be deleted, and nothing derived may keep a trace of it.
account_erased = Signal()
