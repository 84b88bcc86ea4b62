"""The results folder: its files, the schema of what is stored, and upgrades of old formats."""
