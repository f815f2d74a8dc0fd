"""Describes a tree once, in typed records, for every picture and page to draw."""
