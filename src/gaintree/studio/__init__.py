"""The studio: one session over the editor, and two hosts that show it in a browser."""
