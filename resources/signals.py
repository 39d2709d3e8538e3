"""What has happened to resources. Each is sent inside the transaction that made it so."""

from django.dispatch import Signal

# resource_ids: created, edited, shared, trashed or restored, or the text of their file has arrived.
resources_changed = Signal()

# file: a StoredFile that was not there before.
file_stored = Signal()

# user, resource, action: a person opened, favourited, planned or completed a resource.
action_recorded = Signal()

# before: the retention period has ended for whatever people did before this time.
activity_expired = Signal()
