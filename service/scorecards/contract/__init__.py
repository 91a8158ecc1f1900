"""What callers depend on: requests, results, stored formats, errors and limits."""
