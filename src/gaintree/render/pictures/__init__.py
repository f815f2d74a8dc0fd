"""The tree as a picture: which nodes to show, what each says, and where it goes."""
