"""The records that every algorithm shares, and how their values are written."""
