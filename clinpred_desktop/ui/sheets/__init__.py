"""Opening a sheet and settling how it is read, for every job that needs one."""
