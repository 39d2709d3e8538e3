from django.dispatch import Signal

# Sent once before the web server forks. Load large read-only things here; do not touch the database.
web_starting = Signal()

# Sent inside the transaction in which an admin changes the site settings.
settings_changed = Signal()
