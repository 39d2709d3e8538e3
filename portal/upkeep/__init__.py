"""Keeping a portal healthy: upgrades, backups, checks and its status."""
