"""What a cell means: the one grammar of numbers, dates, blanks and spellings."""
