"""What the jobs answer: frozen dataclasses that the API publishes and the client parses back."""
