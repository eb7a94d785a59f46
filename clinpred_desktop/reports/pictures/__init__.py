"""The bedside pictures. One QPainter routine for each serves the screen, PDF and PNG."""
