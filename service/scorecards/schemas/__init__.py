"""Request models and stored formats: one name and one meaning for each option, at every door."""
