from django.dispatch import Signal

# Sent once before the web server forks. Load large read-only things here; do not touch the database.
web_starting = Signal()
