"""Calling models: the providers' API clients, retries, and the reply cache."""
