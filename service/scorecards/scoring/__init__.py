"""From typed columns to a scorecard: intervals, comparison, segments, checks and summaries."""
