"""The events: their kinds, their rows, and the counts of recent activity behind the trend."""
