"""The screen for fake accounts. `screen.screen` is the way in, and `findings` is what comes out."""
