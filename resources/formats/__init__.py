"""Taking text and pictures from files. It needs neither a database nor Django's settings."""
