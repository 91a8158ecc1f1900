"""Readers of file formats. Each checks the limits before it spends the memory."""
