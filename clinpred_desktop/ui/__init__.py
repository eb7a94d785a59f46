"""The window. Each place has a folder; views lay out and connect, view-models decide."""
