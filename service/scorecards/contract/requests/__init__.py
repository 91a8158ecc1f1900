"""Request models: one name and one meaning for each option, at every entry point."""
