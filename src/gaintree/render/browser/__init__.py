"""The code that runs in a browser: ES modules and style sheets, and what joins them."""
