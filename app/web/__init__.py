"""What the web server does besides the pages: the gate, signing in, and taking key presses."""
