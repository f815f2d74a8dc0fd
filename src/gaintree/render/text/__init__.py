"""The tree in words: an outline, rules and a nested dict."""
