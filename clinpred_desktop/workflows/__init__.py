"""What a user does, from start to end. The window and the commands both call these."""
