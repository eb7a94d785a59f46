"""Reports as data, and the writers that turn them into workbooks, charts and pages."""
