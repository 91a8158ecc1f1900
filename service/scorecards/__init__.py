"""How good is this model? Scorecards, split criteria and decision trees."""
