"""From a frame to typed, encoded columns with a target and weights."""
