"""The forms in which a tree is shown or exported."""
